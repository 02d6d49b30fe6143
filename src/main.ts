#!/usr/bin/env node
import { runProgram } from './cli/program.ts';

const exitCode = await runProgram(process.argv);
// Open sockets would keep the process alive; a pipe must drain first.
process.stdout.write('', () => process.stderr.write('', () => process.exit(exitCode)));
