import { hasCode, PcloudError } from '../../model/errors.ts';
import type { AccessRecord } from '../../model/records.ts';
import { membersOf } from '../../plan/access/members.ts';
import { Draft } from '../../plan/draft.ts';
import { deployUserName } from '../../plan/environments/create.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { accessPath, readAccessFile } from '../../plan/platform/access-file.ts';
import type { Session } from '../session.ts';

/**
 * What a member holds, or last held. The history tells a removal that was interrupted, or made by hand, from a
 * mistyped name, and shows whether the keys have been replaced since: the deploy key changes with the age key.
 */
export async function lastGrant(
  session: Session,
  platform: Platform,
  environment: string,
  name: string,
): Promise<{ wrote: boolean; knowsKeys: boolean }> {
  const deployKeyIn = ({ users }: AccessRecord): string | undefined =>
    users.find((user) => user.name === deployUserName(platform, environment))?.sshKey;
  for await (const access of accessRecords(session, platform)) {
    const member = membersOf({ ...platform, access }, environment).find((each) => each.name === name);
    if (!member) continue;
    const wrote = member.access === 'read-write';
    return { wrote, knowsKeys: wrote && deployKeyIn(access) === deployKeyIn(platform.access) };
  }
  throw new PcloudError(
    'not-found',
    `nobody named "${name}" has had access to ${environment}`,
    `See \`pcloud env access list --env ${environment}\`.`,
  );
}

/** Newest first, without any that a user's commit broke. */
export async function* accessRecords(
  session: Session,
  { draft, access }: Platform,
): AsyncGenerator<AccessRecord> {
  yield access;
  const repo = session.repo(draft.repo.name);
  for (const { id } of await repo.log({ from: draft.repo.files.head!, path: accessPath })) {
    try {
      const then = new Draft({ ...draft.repo, files: repo.at(id) });
      const record = await readAccessFile(then);
      if (record) yield record;
    } catch (error) {
      if (!hasCode(error, 'broken-repo')) throw error;
    }
  }
}
