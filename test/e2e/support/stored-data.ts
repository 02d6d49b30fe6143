import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab } from '../../lab/harness.ts';

/** Puts a note on a claim's volume, and returns the volume's name. */
export async function leaveNote(lab: Lab, namespace: string, claim: string, text: string): Promise<string> {
  const folder = await lab.claimFolder(namespace, claim);
  writeFileSync(join(folder, 'note'), text);
  return folder.split('/').at(-1)!;
}

export async function noteOnClaim(lab: Lab, namespace: string, claim: string) {
  return noteOnVolume(lab, (await lab.get('pvc', claim, '-n', namespace)).spec.volumeName);
}

export function noteOnVolume(lab: Lab, volume: string) {
  const file = join(lab.paths.volumes, volume, 'note');
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
