import { PcloudError } from '../model/errors.ts';
import type { ServerEffect } from '../model/git-server.ts';
import type { SshConnection } from '../ssh/connection.ts';
import { ask } from './command.ts';
import { ensureGrant, removeGrant, removeOtherGrants } from './grants.ts';
import { Queue } from './queue.ts';
import { ensurePrivateRepo, removeRepo } from './repos.ts';
import { withRetries } from './retry.ts';
import { ensureUser, parseUser, removeUser, type ServerUser } from './users.ts';

export class SoftServe {
  readonly #connection: SshConnection;
  // The server's database takes one writer at a time, and turns a second away.
  readonly #writes = new Queue();
  #caller: ServerUser | undefined;

  constructor(connection: SshConnection) {
    this.#connection = connection;
  }

  /** Any key passes the SSH login, so only this proves that the server knows ours. */
  async whoami(): Promise<ServerUser> {
    const connection = this.#connection;
    this.#caller = await withRetries(connection, async () => parseUser(await ask(connection, ['info'])));
    return this.#caller;
  }

  apply(effect: ServerEffect): Promise<void> {
    return this.#writes.run(async () => {
      // To anyone but an admin, a private repo looks as if it were already gone.
      const caller = this.#caller ?? (await this.whoami());
      if (!caller.admin) {
        throw new PcloudError(
          'forbidden',
          `the git user ${caller.name} may not manage the git server`,
          "Run this with an operator's key.",
        );
      }
      await withRetries(this.#connection, () => converge(this.#connection, effect));
    });
  }
}

function converge(connection: SshConnection, effect: ServerEffect): Promise<void> {
  switch (effect.type) {
    case 'private-repo':
      return ensurePrivateRepo(connection, effect.repo);
    case 'user':
      return ensureUser(connection, effect.user, effect.publicKeys);
    case 'grant':
      return ensureGrant(connection, effect.repo, effect.user, effect.access);
    case 'no-grant':
      return removeGrant(connection, effect.repo, effect.user);
    case 'only-grants':
      return removeOtherGrants(connection, effect.repo, effect.users);
    case 'no-user':
      return removeUser(connection, effect.user);
    case 'no-repo':
      return removeRepo(connection, effect.repo);
  }
}
