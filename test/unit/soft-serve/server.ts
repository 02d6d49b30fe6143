import { execFile, spawn } from 'node:child_process';
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { SshConnection } from '../../../src/ssh/connection.ts';
import type { ConnectionOptions } from '../../../src/ssh/connection.ts';
import { identityFromKey } from '../../../src/ssh/identity.ts';
import { generateSshKey, parsePublicKey } from '../../../src/ssh/keys.ts';

const standIn = fileURLToPath(new URL('../../lab/soft-serve/main.ts', import.meta.url));
export const hasRealServer = process.env
  .PATH!.split(delimiter)
  .some((each) => existsSync(join(each, 'soft')));

// Safe settings, but not the chart's guards: the client must hold its own on a server without them.
const safeSettings = {
  SOFT_SERVE_ANON_ACCESS: 'no-access',
  SOFT_SERVE_ALLOW_KEYLESS: 'false',
  GIT_CONFIG_COUNT: '2',
  GIT_CONFIG_KEY_0: 'receive.denyNonFastForwards',
  GIT_CONFIG_VALUE_0: 'true',
  GIT_CONFIG_KEY_1: 'receive.denyDeletes',
  GIT_CONFIG_VALUE_1: 'true',
};

const [program, ...args] = hasRealServer ? ['soft'] : [process.execPath, '--import=tsx', standIn];

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export async function git(cwd: string, ...args: string[]) {
  const who = ['-c', 'user.name=Test', '-c', 'user.email=test@lab.test'];
  return (await promisify(execFile)('git', [...who, ...args], { cwd })).stdout.trim();
}

/** A git server on loopback: the real soft-serve if `soft` is on PATH, else the lab's stand-in. */
export async function startServer(settings: Record<string, string> = safeSettings) {
  const folder = mkdtempSync(join(tmpdir(), 'pcloud-git-'));
  const [admin, host] = [generateSshKey('admin'), generateSshKey('host')];
  const address = { host: '127.0.0.1', port: await freePort(), hostKey: parsePublicKey(host.publicKey) };
  writeFileSync(join(folder, 'host-key'), host.privateKey, { mode: 0o600 });
  const connections: SshConnection[] = [];
  let child: ChildProcess;

  async function start(extra: Record<string, string> = {}) {
    const env = {
      PATH: process.env.PATH,
      ...settings,
      HOME: folder,
      SOFT_SERVE_DATA_PATH: join(folder, 'data'),
      SOFT_SERVE_SSH_KEY_PATH: join(folder, 'host-key'),
      SOFT_SERVE_SSH_LISTEN_ADDR: `127.0.0.1:${address.port}`,
      SOFT_SERVE_INITIAL_ADMIN_KEYS: `not a key\n${admin.publicKey}`,
      SOFT_SERVE_GIT_ENABLED: 'false',
      SOFT_SERVE_HTTP_ENABLED: 'false',
      SOFT_SERVE_LFS_ENABLED: 'false',
      SOFT_SERVE_STATS_ENABLED: 'false',
      ...extra,
    };
    if (settings.SOFT_SERVE_DB_DATA_SOURCE) {
      const unguarded = { ...env, SOFT_SERVE_DB_DATA_SOURCE: undefined };
      await promisify(execFile)(program, [...args, 'admin', 'migrate'], { env: unguarded });
    }
    child = spawn(program, [...args, 'serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    await new Promise<void>((resolve, reject) => {
      child.stderr!.on('data', (text) => (log += text).includes('Starting SSH server') && resolve());
      child.on('exit', () => reject(new Error(`the git server stopped: ${log}`)));
    });
  }

  async function kill() {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }

  await start();
  return {
    folder,
    address,
    admin,
    start,
    kill,
    repoPath: (name: string) => join(folder, 'data/repos', `${name}.git`),
    connect(key = admin, options: Partial<ConnectionOptions> = {}) {
      const identity = identityFromKey(key.privateKey);
      connections.push(
        new SshConnection({ address, identity, signal: new AbortController().signal, ...options }),
      );
      return connections.at(-1)!;
    },
    async stop() {
      for (const connection of connections) connection.close();
      await kill();
      rmSync(folder, { recursive: true, maxRetries: 5 });
    },
  };
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;

/** The output of a command that succeeds, or the error line of one that fails. */
export async function run(connection: SshConnection, line: string | string[], input = '') {
  const command = await connection.start(typeof line === 'string' ? line.split(' ') : line);
  command.send(input);
  const { status, stdout, stderr } = await command.result();
  return status === 0 ? stdout.toString().trimEnd() : `${status} ${stderr.trimEnd().split('\n').at(-1)}`;
}
