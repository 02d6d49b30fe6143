import { parseArgs, type ParseArgsConfig } from 'node:util';
import type { Host } from './host.ts';

/** One run of a stand-in on a host. `signal` aborts when its process is gone. */
export interface Call {
  host: Host;
  program: string;
  args: string[];
  env: Record<string, string>;
  isRoot: boolean;
  signal: AbortSignal;
  write(output: string): void;
  print(line: string): void;
  warn(line: string): void;
  /** Replaces the process, with the arguments of bash's `exec`. */
  exec(argv: string[]): void;
}

/** Gives the exit code; nothing means 0. */
export type StandIn = (call: Call) => number | void | Promise<number | void>;

export class Failure extends Error {
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

/** `flags` reads like `quiet,q property,p=`, where `=` takes a value and gives a list. Others are refused. */
export function parseFlags({ program, args }: Call, flags: string): { flags: any; words: string[] } {
  const options: ParseArgsConfig['options'] = {};
  for (const flag of flags.split(/\s+/)) {
    const [name, short] = flag.replace('=', '').split(',');
    const multiple = flag.endsWith('=');
    options[name!] = { type: multiple ? 'string' : 'boolean', multiple, ...(short && { short }) };
  }
  try {
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    return { flags: values, words: positionals };
  } catch (error: any) {
    throw new Failure(`${program}: ${error.message.split('. ')[0]}`);
  }
}
