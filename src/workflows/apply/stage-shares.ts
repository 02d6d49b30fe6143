import { isDeepStrictEqual } from 'node:util';
import { invalidAt } from '../../formats/user-input.ts';
import { at } from '../../plan/apply/environment-file.ts';
import { stored } from '../../plan/apply/file-schema.ts';
import { environmentSecretPath } from '../../plan/environments/create.ts';
import { readEnvironment } from '../../plan/environments/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { shareLoginFile } from '../../plan/shares/objects.ts';
import type { Session } from '../session.ts';
import { checkShare, stageShare } from '../shares/add.ts';
import { atPlace } from './wanted-apps.ts';
import type { Wish } from './wish.ts';

/** Writes the file's shares into the platform's draft, and returns those whose password is new. */
export async function stageShares(session: Session, platform: Platform, wish: Wish): Promise<string[]> {
  const { name: environment, shares, placeOf } = wish.file;
  const newPasswords: string[] = [];
  for (const [name, { password: reference = stored, ...entry }] of shares) {
    const [share, place] = [{ name, ...entry }, placeOf(['shares', name])];
    at(place, () => checkShare(share));
    const login = await platform.draft.readSecret(environmentSecretPath(environment, shareLoginFile(name)));
    const kept = share.username === undefined ? undefined : login?.stringData?.password;
    const password = reference === stored ? kept : await atPlace(place, wish.readSecret(reference));
    if ((share.username === undefined) !== (password === undefined)) {
      const hint = 'Give username, and password as {file: PATH} or {env: VARIABLE}; for a guest, neither.';
      throw invalidAt(place, `the share ${name} has only half a login`, hint);
    }
    const record = await readEnvironment(platform, environment);
    if (password !== kept) newPasswords.push(name);
    else if (record.shares?.some((present) => isDeepStrictEqual(present, share))) continue;
    await atPlace(place, stageShare(session, platform, record, share, password));
  }
  return newPasswords;
}
