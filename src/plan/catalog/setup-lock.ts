import { createHash } from 'node:crypto';
import { PcloudError } from '../../model/errors.ts';
import type { CommonValues } from './common-values.ts';
import type { AppInput, CatalogEntry } from './entry.ts';

export const lockUser = 'owner';

export const lockSecret = {
  setupPassword: { description: `The password of the user "${lockUser}" at the set-up lock` },
};

export function isLocked(entry: CatalogEntry, values: CommonValues): boolean {
  return entry.definition.firstVisitorIsAdmin === true && values.setupLock !== false;
}

/** The lock's Secret. Traefik refuses one with more than one key. */
export function lockUsers(entry: CatalogEntry, { environment, generated }: AppInput): Record<string, string> {
  if (!environment.ownIngress) {
    throw new PcloudError(
      'refused',
      `the first visitor of ${entry.name} becomes its admin, and only pcloud's own ingress can lock it until then`,
      'Keep others from reaching it until you have set it up, and add --set setupLock=false.',
    );
  }
  const { setupPassword } = generated;
  if (!setupPassword) throw new Error('setupPassword was not generated');
  // The password is long and random, so a salt would add nothing but a change on each render.
  return { users: `${lockUser}:{SHA}${createHash('sha1').update(setupPassword).digest('base64')}\n` };
}
