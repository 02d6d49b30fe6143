import type { AccessRecord } from '../../model/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { accessRecords } from '../access/last-grant.ts';
import type { Session } from '../session.ts';

/** Every state of `access.yaml`, newest first. */
export async function accessHistory(session: Session, platform: Platform): Promise<AccessRecord[]> {
  const history: AccessRecord[] = [];
  for await (const record of accessRecords(session, platform)) history.push(record);
  return history;
}
