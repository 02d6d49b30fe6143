import { resolve } from 'node:path';
import { execa } from 'execa';
import { PcloudError } from '../model/errors.ts';
import type { SshHost } from '../model/route.ts';
import { sshArguments } from '../ssh/host-config.ts';
import { quoteWords } from '../ssh/quote.ts';

export interface Checkout {
  url: string;
  folder: string;
  branch: string;
  /** A private key, or a public key whose private half is in the agent. */
  identityFile: string;
  knownHostsFile: string;
  bastion?: SshHost;
  signal?: AbortSignal;
}

/** Clones with the git program, so that plain `git pull` and `git push` use the same key and pinned host. */
export async function cloneCheckout(checkout: Checkout): Promise<void> {
  const { url, folder, branch, signal } = checkout;
  const ssh = sshCommand(checkout);
  const result = await execa(
    'git',
    ['clone', '--quiet', `--branch=${branch}`, `--config=core.sshCommand=${ssh}`, '--', url, folder],
    // The variable outranks the setting, so one that the user has set must not decide this clone.
    { env: { GIT_SSH_COMMAND: ssh, LC_ALL: 'C' }, stdin: 'ignore', reject: false, cancelSignal: signal },
  );
  signal?.throwIfAborted();
  if (!result.failed) return;
  if (result.code === 'ENOENT') {
    throw new PcloudError(
      'missing-program',
      'git is not on PATH',
      'Install git, then run the command again.',
    );
  }
  const message = `cannot clone ${url}: ${result.stderr}`;
  if (result.stderr.includes('Host key verification failed')) {
    throw new PcloudError('host-key-changed', message, 'Find out which machine answers at that address.');
  }
  if (result.stderr.includes('already exists')) {
    throw new PcloudError('already-exists', message, 'Choose a new or empty folder.');
  }
  throw new PcloudError('program-failed', message, 'Fix what git reports, then run the command again.');
}

function sshCommand({ identityFile, knownHostsFile, bastion }: Checkout): string {
  const options = [
    `IdentityFile=${optionPath(identityFile)}`,
    'IdentitiesOnly=yes',
    'PreferredAuthentications=publickey',
    `UserKnownHostsFile=${optionPath(knownHostsFile)}`,
    'GlobalKnownHostsFile=/dev/null',
    'StrictHostKeyChecking=yes',
    'UpdateHostKeys=no',
    ...(bastion
      ? [`ProxyCommand=ssh -W '[%h]:%p' ${quoteWords(sshArguments(bastion)).replaceAll('%', '%%')}`]
      : []),
  ];
  // No config file: a key named there would be offered too, and soft-serve lets any key in as anonymous.
  return `ssh ${quoteWords(['-F', '/dev/null', ...options.flatMap((option) => ['-o', option])])}`;
}

/** ssh splits an option's value into words, then expands `%` tokens and `${NAME}`, which has no escape. */
function optionPath(path: string): string {
  const absolute = resolve(path);
  if (/\$\{|\n/.test(absolute)) {
    throw new PcloudError(
      'invalid-input',
      `ssh cannot use the path ${absolute}`,
      'Move the file to a path with no "${" and no line break.',
    );
  }
  return `"${absolute.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}
