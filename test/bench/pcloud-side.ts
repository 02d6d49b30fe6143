import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Side } from './side.ts';

export const pcloudSide: Side = {
  name: 'pcloud',
  prepare: async () => {},
  bootstrap: ['pcloud', 'bootstrap'],
  createEnvironment: (name) => ['pcloud', 'env', 'create', name],
  installApp: (name, environment) => [
    'pcloud',
    'app',
    'install',
    'podinfo',
    '--name',
    name,
    '--env',
    environment,
  ],
  setMessage: (name, environment, message) => [
    'pcloud',
    'app',
    'set',
    name,
    '--env',
    environment,
    '--set',
    `message=${message}`,
  ],
  apply(lab, name, names) {
    const apps = Object.fromEntries(names.map((app) => [app, { app: 'podinfo' }]));
    writeFileSync(join(lab.paths.work, `${name}.yaml`), JSON.stringify({ name, apps }));
    return ['pcloud', 'apply', '-f', `${name}.yaml`];
  },
  status: ['pcloud', 'status'],
  async addEnvironments(trial, from, to) {
    await trial.inside('populate.ts', `${from}`, `${to}`);
    await trial.lab.output(['flux', 'reconcile', 'kustomization', 'pcloud', '--with-source']);
  },
  addApps: (lab, environment, apps) => lab.output(pcloudSide.apply(lab, environment, apps)),
  caCertificate: (lab) => lab.output(['pcloud', 'ca']),
};
