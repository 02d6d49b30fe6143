import type { Side } from './scenarios.ts';

const waiting = (wait: boolean) => (wait ? [] : ['--no-wait']);

export const pcloudSide: Side = {
  name: 'pcloud',
  prepare: async () => {},
  bootstrap: ['pcloud', 'bootstrap'],
  createEnvironment: (name, wait) => ['pcloud', 'env', 'create', name, ...waiting(wait)],
  installApp: (name, environment, wait) => [
    ...['pcloud', 'app', 'install', 'podinfo', '--name', name, '--env', environment],
    ...waiting(wait),
  ],
  caCertificate: (lab) => lab.output(['pcloud', 'ca']),
};
