import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { Login } from '../workflows/machines/open-machines.ts';
import { withTarget } from './options.ts';

export interface LoginFlags {
  sshUser?: string;
  sshKey?: string;
}

/** For a command that logs in to the hosts on record. */
export function withLogin(command: Command): Command {
  return command
    .option('--ssh-user <name>', 'log in as this user, for this run (default: as on record, then as ssh)')
    .option('--ssh-key <file>', 'log in with this key, for this run (default: as on record, then as ssh)');
}

export function withFilesDir(command: Command): Command {
  return command.option('--files-dir <folder>', "take k3s's binary, checksums and images from here");
}

export function loginOf({ sshUser, sshKey }: LoginFlags): Login {
  return { ...(sshUser && { user: sshUser }), ...(sshKey && { identityFile: resolve(sshKey) }) };
}

/** For a command that changes machines. Each of its steps builds on the last, so it cannot skip the waits. */
export function withRollout(command: Command, timeout: string): Command {
  return withTarget(
    command.option('--dry-run', 'check the hosts and list the steps, and change nothing'),
    timeout,
  );
}
