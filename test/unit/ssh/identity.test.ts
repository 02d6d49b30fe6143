import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { SoftServe } from '../../../src/soft-serve/soft-serve.ts';
import { loadIdentity } from '../../../src/ssh/identity.ts';
import { fingerprint, generateSshKey, knownHostsLine, parsePublicKey } from '../../../src/ssh/keys.ts';
import { startServer } from '../soft-serve/server.ts';

let server, agent;
let keyCount = 0;
const askPassphrase = () => Promise.reject(new Error('asked for a passphrase'));

beforeAll(async () => {
  server = await startServer();
  vi.stubEnv('SSH_AUTH_SOCK', join(server.folder, 'agent'));
  agent = spawn('ssh-agent', ['-D', '-a', process.env.SSH_AUTH_SOCK!]);
  await once(agent.stdout, 'data');
  execFileSync('ssh-add', ['-q', makeKey()]);
}, 60_000);
afterAll(() => {
  agent.kill();
  return server.stop();
});

function makeKey(flags = '-t ed25519', passphrase = '') {
  const path = join(server.folder, `key${keyCount++}`);
  execFileSync('ssh-keygen', ['-q', '-a1', '-f', path, '-N', passphrase, ...flags.split(' ')]);
  return path;
}

async function expectLogin(identity) {
  const user = `user${keyCount++}`;
  await new SoftServe(server.connect()).apply({ type: 'user', user, publicKeys: [identity.publicKey] });
  expect((await new SoftServe(server.connect(undefined, { identity })).whoami()).name).toBe(user);
}

const kinds = [
  '-t ed25519',
  '-t ecdsa -b 384',
  '-t rsa -b 2048',
  '-t rsa -b 2048 -m PEM',
  '-t ecdsa -m PKCS8',
];

test.each(kinds)('logs in with a key file (%s) saved with CRLF', async (flags) => {
  const path = makeKey(flags);
  for (const each of [path, `${path}.pub`])
    writeFileSync(each, readFileSync(each, 'utf8').replaceAll('\n', '\r\n'));
  await expectLogin(
    await loadIdentity({ privateKeyPath: path, publicKeyPath: `${path}.pub`, askPassphrase }),
  );
});

test.each(kinds)('asks again for the passphrase of a key (%s)', async (flags) => {
  const answers = ['wrong', 'open sesame'];
  const privateKeyPath = makeKey(flags, 'open sesame');
  await expectLogin(await loadIdentity({ privateKeyPath, askPassphrase: async () => answers.shift()! }));
});

test.each(kinds.slice(0, 3))('picks the one right key (%s) from the agent', async (flags) => {
  const path = makeKey(flags);
  execFileSync('ssh-add', ['-q', path]);
  execFileSync('ssh-keygen', ['-q', '-a1', '-p', '-f', path, '-N', 'open sesame']);
  const fromPublic = await loadIdentity({ publicKeyPath: `${path}.pub`, askPassphrase });
  rmSync(`${path}.pub`);
  expect((await loadIdentity({ privateKeyPath: path, askPassphrase })).publicKey).toBe(fromPublic.publicKey);
  await expectLogin(fromPublic);
});

test('names halves that do not match, a wrong passphrase and a lone public key', async () => {
  const [one, other, locked] = [makeKey(), makeKey(), makeKey('-t ed25519', 'open sesame')];
  await expect(
    loadIdentity({ privateKeyPath: one, publicKeyPath: `${other}.pub`, askPassphrase }),
  ).rejects.toThrow(`${other}.pub is not the public half of ${one}`);
  await expect(loadIdentity({ privateKeyPath: locked, askPassphrase: async () => '' })).rejects.toThrow(
    'passphrase',
  );
  rmSync(one);
  await expect(loadIdentity({ publicKeyPath: `${one}.pub`, askPassphrase })).rejects.toThrow('no SSH agent');
});

test('a private key, or two keys, is not a public key', () => {
  const { privateKey, publicKey } = generateSshKey('a');
  for (const text of [privateKey, `${publicKey}\n${publicKey}`, 'ssh-ed25519 AAAA', '']) {
    expect(() => parsePublicKey(text)).toThrow(/^the key is not one ed25519, ECDSA or RSA public key$/);
  }
});

test('ssh-keygen agrees on the known_hosts line and the fingerprint', () => {
  const input = knownHostsLine(server.address);
  expect(execFileSync('ssh-keygen', ['-lf', '-'], { input, encoding: 'utf8' })).toContain(
    `${fingerprint(server.address.hostKey)} [127.0.0.1]:${server.address.port}`,
  );
});

test('a changed host key is refused', async () => {
  const address = { ...server.address, hostKey: generateSshKey('other').publicKey };
  const login = new SoftServe(server.connect(undefined, { address })).whoami();
  await expect(login).rejects.toMatchObject({ code: 'host-key-changed' });
});
