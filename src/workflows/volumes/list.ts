import { checkEnvironmentName } from '../../model/names.ts';
import { findEnvironment, noSuchEnvironment } from '../../plan/environments/records.ts';
import { isRemoteShare } from '../../plan/volumes/discard.ts';
import { describeOwner, type Volume } from '../../plan/volumes/volume.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession } from '../session.ts';
import { readVolumes } from './inventory.ts';

export interface VolumeSummary {
  name: string;
  /** `remote` for an SMB or NFS share. */
  size: string;
  environment?: string;
  /** The claim that it has, or last had. */
  claim?: string;
  /** `app NAME`, `share NAME`, `platform NAME`, another user, or `none`. */
  owner: string;
}

export async function listVolumes(job: Job, environment?: string): Promise<VolumeSummary[]> {
  if (environment !== undefined) checkEnvironmentName(environment);
  const session = await openSession(job);
  const platform = await openPlatform(session);
  const volumes = await readVolumes(session, platform, environment);
  if (environment && volumes.length === 0 && !(await findEnvironment(platform, environment))) {
    throw await noSuchEnvironment(platform, environment);
  }
  return summariesOf(volumes);
}

export function describeLoss(volumes: Volume[]): string {
  const lines = summariesOf(volumes.filter(({ object }) => !isRemoteShare(object))).map(
    ({ name, size, environment, claim }) =>
      `  ${name}  ${size}  ${[environment, claim].filter(Boolean).join('/')}`,
  );
  return lines.length > 0 ? ['This deletes, with every snapshot:', ...lines].join('\n') : '';
}

function summariesOf(volumes: Volume[]): VolumeSummary[] {
  const summaries = volumes.map(({ object, environment, owner }) => ({
    name: object.metadata.name,
    size: isRemoteShare(object) ? 'remote' : object.spec.capacity.storage,
    environment,
    claim: object.spec.claimRef?.name,
    owner: describeOwner(owner),
  }));
  const order = ({ environment = '', claim = '' }: VolumeSummary): string => `${environment} ${claim}`;
  return summaries.sort((a, b) => order(a).localeCompare(order(b)));
}
