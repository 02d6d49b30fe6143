import { membersOf } from '../../plan/access/members.ts';
import { environmentNames, readEnvironment } from '../../plan/environments/records.ts';
import { fingerprint } from '../../ssh/keys.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession } from '../session.ts';

export interface AccessSummary {
  environment: string;
  name: string;
  access: 'read' | 'write';
  key: string;
}

export async function listAccess(job: Job, only?: string): Promise<AccessSummary[]> {
  const platform = await openPlatform(await openSession(job));
  const environments =
    only === undefined ? await environmentNames(platform) : [(await readEnvironment(platform, only)).name];
  return environments.flatMap((environment) =>
    membersOf(platform, environment).map(({ name, access, sshKey }) => ({
      environment,
      name,
      access: access === 'read-write' ? 'write' : 'read',
      key: fingerprint(sshKey),
    })),
  );
}
