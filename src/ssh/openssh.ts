import { execa } from 'execa';
import { PcloudError } from '../model/errors.ts';

/** Runs one of OpenSSH's own programs, which alone know every rule of their files. */
export async function askOpenSsh(
  program: 'ssh' | 'ssh-keygen',
  args: string[],
): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  const result = await execa(program, args, { stdin: 'ignore', reject: false });
  if (result.code !== 'ENOENT') return result;
  throw new PcloudError(
    'missing-program',
    `${program} is not on PATH`,
    "Install OpenSSH's client, then run the command again.",
  );
}
