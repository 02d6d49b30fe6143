import type { SshConnection } from '../ssh/connection.ts';
import { Contention, serverError } from './server-error.ts';

/** The server's wording of the failures that are answers. */
const refusals = {
  duplicate: /duplicate key value|already exists/,
  missing: /no rows in result set|(user|repository) not found/,
  noRows: /no rows in result set/,
  empty: /reference does not exist/,
  locked: /database is locked/,
};

type Refusal = keyof typeof refusals;

export interface Answer {
  lines: string[];
  refusal?: Refusal;
}

/** Runs one soft-serve command, and throws on any failure but the `expected` ones. */
export async function ask(
  connection: SshConnection,
  words: string[],
  ...expected: Refusal[]
): Promise<Answer> {
  const { status, stdout, stderr } = await (await connection.start(words)).result();
  if (status === 0) return { lines: stdout.toString().split('\n').filter(Boolean) };
  const refusal = expected.find((each) => refusals[each].test(stderr));
  if (refusal) return { lines: [], refusal };
  throw serverError(connection, `run \`${words.slice(0, 5).join(' ')}\``, stderr);
}

/** The last `Name: value` line: the fields that a repo's owner can write come before the server's own. */
export function field({ lines }: Answer, name: string): string | undefined {
  return lines.findLast((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
}

/** The server also exits with 0 when it panics, so every change is read back. */
export function confirm(holds: boolean, change: string): void {
  if (holds) return;
  throw new Contention(
    'program-failed',
    `the git server did not ${change}`,
    "Read the soft-serve pod's log, then run the command again.",
  );
}
