import { join } from 'node:path';
import type { Lab } from '../../lab/harness.ts';

/** Makes an SSH key as a user would have one, and returns the path of its private half. */
export async function makeSshKey(lab: Lab, type: string, passphrase = '') {
  const path = join(lab.paths.home, `id_${type}`);
  await lab.output(['ssh-keygen', '-q', '-t', type, '-N', passphrase, '-f', path]);
  return path;
}
