// How pcloud logs in to machines, against real OpenSSH servers.
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { bundleOptions } from '../../bundle-options.js';
import { startLab, type Lab } from '../lab/harness.ts';
import type { LabSite } from '../lab/launch/handles.ts';

let lab: Lab;
let site: LabSite;
let bastion, inner, asking;
const driver = 'run-on-host.mjs';
const sshFile = (name: string) => join(lab.paths.home, '.ssh', name);
const sh = (script: string) => lab.output(['sh', '-ec', `cd ~/.ssh; ${script}`]);

async function run(wish: object, { env = {}, prefix = [] } = {}) {
  return JSON.parse(await lab.output([...prefix, 'node', driver], { input: JSON.stringify(wish), env }));
}

beforeAll(async () => {
  lab = await startLab({ nodes: 0 });
  site = await lab.addSite('far', { bastion: true, hosts: [{}, { sudo: 'password' }] });
  [bastion, inner, asking] = [site.bastion, ...site.hosts].map(({ address, user }) => ({
    host: address,
    user,
  }));
  await build({
    ...bundleOptions,
    entryPoints: [join(import.meta.dirname, 'support/run-on-host.ts')],
    outfile: join(lab.paths.work, driver),
  });
});
afterAll(() => lab?.stop());
beforeEach(() => {
  for (const name of ['config', 'known_hosts']) rmSync(sshFile(name), { force: true });
});

test("shows and pins each hop's new key so that ssh takes it, and refuses one that changed", async () => {
  writeFileSync(sshFile('known_hosts'), '# no line break at the end');
  const first = await run({ host: inner, bastion });
  expect(first.stdout).toBe('far-1\n');
  const fingerprints = (await sh('ssh-keygen -lf known_hosts')).match(/SHA256:\S+/g);
  expect(first.notes).toEqual(fingerprints.map((each) => expect.stringContaining(each)));
  expect(first.notes).toHaveLength(2);
  writeFileSync(sshFile('config'), 'StrictHostKeyChecking yes\n');
  await sh(`ssh -J admin@${bastion.host} admin@${inner.host} true; ssh-keygen -Hf known_hosts 2>&1`);
  expect(await run({ host: inner, bastion })).toMatchObject({ status: 0, notes: [] });

  writeFileSync(sshFile('config'), 'StrictHostKeyChecking no\n');
  for (const changed of [site.hosts[0], site.bastion]) {
    await changed.changeHostKey();
    expect(await run({ host: inner, bastion })).toMatchObject({
      code: 'host-key-changed',
      hint: expect.stringContaining(`'-R' '${changed.address}'`),
    });
  }
});

test('pins nothing under StrictHostKeyChecking, and refuses a revoked key', async () => {
  writeFileSync(sshFile('config'), 'StrictHostKeyChecking yes\n');
  const { code, hint } = await run({ host: bastion });
  expect(code).toBe('refused');
  const line = hint.split(': ')[1];
  writeFileSync(sshFile('known_hosts'), `${line}\r\n`);
  expect((await run({ host: bastion })).status).toBe(0);
  appendFileSync(sshFile('known_hosts'), `@revoked ${line}\n`);
  expect((await run({ host: bastion })).message).toContain('revoked');
});

test.each([
  ['ProxyJump gate', { stdout: 'far-1\n' }],
  ['ProxyCommand ssh -o StrictHostKeyChecking=no -W %h:%p gate', { stdout: 'far-1\n' }],
  ['ProxyJump gate\nHost gate\nProxyJump inner2\nHost inner2\nProxyJump gate', { code: 'invalid-input' }],
  ['', { code: 'unreachable' }],
])('follows ~/.ssh/config with %j', async (way, expected) => {
  writeFileSync(sshFile('more'), `Host inner\nHostName ${inner.host}\n${way}\n`);
  writeFileSync(sshFile('config'), `User admin\nInclude more\nHost gate\nHostName ${bastion.host}\n`);
  expect(await run({ host: { host: 'inner' } })).toMatchObject(expected);
});

test.each(['ed25519', 'ecdsa', 'rsa'])(
  'asks only for the passphrase of the %s key that fits',
  async (type) => {
    await sh(
      `ssh-keygen -qt ${type} -N 'open up' -f ${type}; [ -e unfit ] || ssh-keygen -qt ed25519 -a 1 -N other -f unfit`,
    );
    const publicKey = readFileSync(sshFile(`${type}.pub`), 'utf8').trim();
    await site.bastion.run(`echo '${publicKey}' >>~admin/.ssh/authorized_keys`);
    writeFileSync(sshFile('config'), `IdentityFile ~/.ssh/unfit\nIdentityFile ~/.ssh/${type}\n`);
    expect(await run({ host: bastion, answers: ['wrong', 'open up'] })).toMatchObject({
      status: 0,
      questions: Array(2).fill(`Passphrase for ${sshFile(type)}:`),
    });
    expect(await run({ host: bastion })).toMatchObject({ code: 'missing-keys' });
  },
);

test("uses the agent's keys, unless IdentitiesOnly is set", async () => {
  const prefix = ['ssh-agent', 'sh', '-c', 'ssh-add -q ~/.ssh/id_ed25519 && exec "$@"', 'sh'];
  writeFileSync(sshFile('config'), 'IdentityFile ~/.ssh/absent\n');
  expect((await run({ host: bastion }, { prefix })).status).toBe(0);
  appendFileSync(sshFile('config'), 'IdentitiesOnly yes\n');
  expect((await run({ host: bastion }, { prefix })).code).toBe('forbidden');
});

test('gives sudo its password, and the script its input, on no command line', async () => {
  const { password } = site.hosts[1];
  const script = `secret='in the "script" \\n %s'\nid -u; printf '%s\\n' "$secret"; cat; exit 3`;
  const wish = { host: asking, bastion, root: true, script, input: 'two\nlines' };
  const expected = { status: 3, stdout: '0\nin the "script" \\n %s\ntwo\nlines', stderr: '' };
  expect(await run({ ...wish, answers: ['wrong', password] })).toMatchObject(expected);
  expect(await run(wish, { env: { PCLOUD_SUDO_PASSWORD: password } })).toMatchObject(expected);
  expect(await run({ ...wish, host: inner })).toMatchObject(expected);
  expect((await run(wish)).hint).toContain('PCLOUD_SUDO_PASSWORD');
  const commands = (await site.hosts[1].commands()).join('\n');
  expect(commands).toContain('sudo');
  for (const secret of [password, 'in the']) expect(commands).not.toContain(secret);
});
