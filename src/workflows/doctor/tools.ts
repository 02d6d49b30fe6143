import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findFlux } from '../../flux/flux-cli.ts';
import { findHelm } from '../../helm/find-helm.ts';
import { ok, problemOf, warning, type Verdict } from './finding.ts';

export function checkTools(): Promise<Verdict[]> {
  return Promise.all([
    findHelm().then(({ version }) => ok(`helm ${version}`), problemOf),
    findFlux().then(({ version }) => ok(`flux ${version}`), problemOf),
    promisify(execFile)('git', ['--version']).then(
      ({ stdout }) => ok(stdout.replace('version ', '').trim()),
      () => warning('git does not run', 'Install it to work in the checkouts that `pcloud clone` makes.'),
    ),
  ]);
}
