import { PcloudError } from '../../model/errors.ts';
import type { Job } from '../job.ts';

/** No environment starts on a member that is suspended or leaving. */
export function refuseIfShut({ member }: Job): void {
  if (!member || member.running) return;
  throw new PcloudError(
    'refused',
    `the member ${member.name} is suspended or being removed, so no environment may start there`,
    `Run \`pcloud cluster resume ${member.name}\` first.`,
  );
}
