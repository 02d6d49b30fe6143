import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { provision } from '../../../../src/workflows/fleet/provision.ts';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'provision-')));
afterAll(() => rmSync(folder, { recursive: true }));

function run(command: string, notes: string[] = [], signal = new AbortController().signal) {
  const wish = { name: 'cloud-1', provision: command, folder, timeoutMs: 1 };
  return provision(wish, { signal, onStatus() {}, effect: (_, act) => act() }, (text) => notes.push(text));
}

test("runs in the file's folder, and is told the member's name", async () => {
  writeFileSync(join(folder, 'cloud-1.txt'), 'a.test\r\nb.test\r\n');
  expect(await run('echo working >&2; cat "$PCLOUD_CLUSTER.txt"')).toEqual({
    servers: ['a.test'],
    workers: ['b.test'],
  });
});

test('what a failing command says reaches the terminal, and not the error that goes to git', async () => {
  const notes = [];
  const failure = run('echo token=hunter2 >&2; exit 3', notes);
  await expect(failure).rejects.toMatchObject({ message: 'the provisioning command exited with 3' });
  expect(notes).toEqual(['token=hunter2']);
});

test('a time-out reaches the programs that the command started, and lets them wind down', async () => {
  writeFileSync(join(folder, 'tool.sh'), 'trap "touch saved; exit" TERM; touch started; sleep 600 & wait');
  const stop = new AbortController();
  const running = run('sh tool.sh && echo a.test', [], stop.signal);
  await expect.poll(() => existsSync(join(folder, 'started')), { timeout: 30_000 }).toBe(true);
  stop.abort(new Error('gave up'));
  await expect(running).rejects.toThrow('gave up');
  expect(existsSync(join(folder, 'saved'))).toBe(true);
});
