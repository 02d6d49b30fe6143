import { describe, expect, test } from 'vitest';
import { createProgram } from '../../../src/cli/program.ts';
import { tour } from '../../e2e/support/tour.ts';
import { commandRunBy, helpOf, listedCommands } from './commands.ts';

const commands = listedCommands();
const leaves = commands.filter(({ isGroup }) => !isGroup);

test('the top-level help puts every command under a topic', () => {
  const help = helpOf(createProgram());
  expect(help).toContain('\nSet up:\n');
  expect(help).not.toContain('\nCommands:\n');
});

test('each summary fits on one line of 80 columns', () => {
  const cut = commands.filter(({ command }) => {
    const summary = command.summary() || command.description();
    const lines = helpOf(command.parent!).split('\n');
    return !summary || !lines.some((line) => line.endsWith(`  ${summary}`));
  });
  expect(cut.map(({ path }) => path)).toEqual([]);
});

describe('examples', () => {
  test('every command has some, and each parses as that command', async () => {
    expect(leaves.filter(({ examples }) => examples.length === 0).map(({ path }) => path)).toEqual([]);
    for (const { path, examples } of leaves)
      for (const example of examples) expect(await commandRunBy(example), example).toBe(path);
  });

  test('a mistyped one would be noticed', async () => {
    await expect(commandRunBy('pcloud app list')).rejects.toThrow('--env');
  });

  test('the tour runs the first example of every command', () => {
    expect(tour.map(({ path }) => path).sort()).toEqual(leaves.map(({ path }) => path).sort());
  });
});
