import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readMembers, type MemberFlags } from '../../../src/cli/fleet-input.ts';
import { checkMembers, kindOf } from '../../../src/plan/fleet/register.ts';

const example = 'environments/fleet/fleet.yaml';
const folder = mkdtempSync(join(tmpdir(), 'fleet-input-'));
afterAll(() => rmSync(folder, { recursive: true }));

function fileOf(text: string) {
  const file = join(folder, `${crypto.randomUUID()}.yaml`);
  writeFileSync(file, text);
  return file;
}

async function read(name: string | undefined, flags: MemberFlags) {
  const members = await readMembers(name, flags, '30m');
  checkMembers(members);
  return members;
}

test('a member wins over the defaults, and a flag over both', async () => {
  const members = await read(undefined, { file: example });
  expect(members.map((member) => [member.name, kindOf(member), member.owner, member.timeoutMs])).toEqual([
    ['edge-10', 'imported', 'shops', 1_200_000],
    ['edge-2', 'imported', 'shops', 1_200_000],
    ['depot', 'custom', 'logistics', 1_200_000],
    ['cloud-1', 'provisioned', 'web', 1_200_000],
  ]);
  expect(await read('depot', { file: example, owner: 'me', timeout: '90s' })).toMatchObject([
    { name: 'depot', owner: 'me', timeoutMs: 90_000, folder: resolve('environments/fleet') },
  ]);
});

test('a file from a Windows editor reads the same', async () => {
  const file = fileOf(`\uFEFF${readFileSync(example, 'utf8').replaceAll('\n', '\r\n')}`);
  const expected = await read(undefined, { file: example });
  expect(await read(undefined, { file })).toEqual(expected.map((member) => ({ ...member, folder })));
});

test('--hosts makes pools', async () => {
  const [{ machines }] = await read('a', { hosts: 'root@one, two', addressPool: '10.0.0.0/28' });
  expect(machines.pools).toEqual([
    { name: 'servers', role: 'server', hosts: [{ host: 'one', user: 'root' }] },
    { name: 'workers', role: 'worker', hosts: ['two'] },
  ]);
});

test.each([
  ['[{name: a}]', /a has no context, hosts or provisioning command/],
  ['[{name: a, context: x, provision: y}]', /both a context and machines/],
  ['[{name: a, context: x}, {name: a, context: y}]', /a is listed twice/],
  ['[{name: a, context: x}, {name: b, context: x}]', /a and b have the same context/],
  ['[{name: a--b, context: x}]', /single hyphens/],
  ['[{name: a, context: x, repo: pcloud}]', /repo/],
  ['[{name: a, context: x, timeout: 5}]', /not a duration/],
  ['[{name: a, context: x, addressPool: nonsense}]', /nonsense/],
])('refuses %s', async (members, message) => {
  const file = fileOf(`defaults: {addressPool: 10.0.0.0/28}\nmembers: ${members}`);
  await expect(read(undefined, { file })).rejects.toThrow(message);
});
