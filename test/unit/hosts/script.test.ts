import { execa } from 'execa';
import { expect, test } from 'vitest';
import { runAsRoot } from '../../../src/hosts/script.ts';
import type { Machine } from '../../../src/ssh/machine.ts';

const signal = new AbortController().signal;

/** Runs scripts here, as the present user, after a login shell that prints a greeting. */
const chatty = {
  name: 'one',
  async run(script: string) {
    const options = { reject: false, stripFinalNewline: false };
    const { exitCode, stdout, stderr } = await execa('sh', ['-c', `printf 'Hello\\n> '\n${script}`], options);
    return { status: exitCode, stdout, stderr };
  },
} as unknown as Machine;

test("a login shell's greeting is not taken for the output", async () => {
  expect(await runAsRoot(chatty, 'count', 'echo 1; echo 2', { signal })).toBe('1\n2\n');
});

test('a failure shows the reason, and no token', async () => {
  const script = `echo bad K10${'a'.repeat(64)}::server:password >&2; false; echo more >&2`;
  await expect(runAsRoot(chatty, 'join', script, { signal })).rejects.toThrow(
    /^cannot join on one: bad \(token\)$/,
  );
});
