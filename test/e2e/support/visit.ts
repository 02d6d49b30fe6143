import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Lab } from '../../lab/harness.ts';

/** What an app's stand-in says of itself over HTTPS, trusting only `ca`. The ingress may lag behind the app. */
export async function visit(lab: Lab, host: string, ca: string) {
  const file = join(lab.paths.work, `ca-${crypto.randomUUID()}.crt`);
  writeFileSync(file, ca);
  let answer = '';
  const curl = async () => {
    const { stdout, stderr } = await lab.run([
      'curl',
      '-sS',
      '--max-time',
      '5',
      '--cacert',
      file,
      `https://${host}`,
    ]);
    return (answer = stdout + stderr);
  };
  await expect.poll(curl).toMatch(/^\{"pod"/);
  return JSON.parse(answer);
}
