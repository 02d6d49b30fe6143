import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Side } from './scenarios.ts';
import { gitIp, writeStockInputs } from './stock-inputs.ts';

const script = (name: string, ...args: string[]) => [
  ...['env', `GIT_IP=${gitIp}`, 'bash', '-euo', 'pipefail'],
  join(import.meta.dirname, 'stock', name),
  ...args,
];

export const stockSide: Side = {
  name: 'stock',
  prepare: writeStockInputs,
  bootstrap: script('bootstrap.sh'),
  createEnvironment: (name, wait) => script('create-environment.sh', name, String(wait)),
  installApp: (name, environment, wait) => script('install-app.sh', name, environment, String(wait)),
  caCertificate: (lab) => readFile(join(lab.paths.work, 'inputs/ca.crt'), 'utf8'),
};
