import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cached, runStep } from './cache.js';

const condaPackages = {
  'bubblewrap=0.11.1': ['bwrap'],
  'etcd=3.4.16': ['etcd'],
  'flux=2.8.8': ['flux'],
  'go-sops=3.13.1': ['sops'],
  'kubernetes-client=1.34.3': ['kubectl'],
  'kubernetes-helm=4.2.0': ['helm'],
  'kubernetes-server=1.34.3': ['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
  'kustomize=5.8.1': ['kustomize'],
  'traefik=3.7.1': ['traefik'],
};
const helm3Package = 'kubernetes-helm=3.19.0';
const agePackage = 'age=1.3.1';
const opensshPackage = 'openssh=10.5p1';
const goModule = join(import.meta.dirname, '../flux-controllers');
const goSettings = { GOTOOLCHAIN: 'go1.27.3', CGO_ENABLED: '0' };

/** One folder with every program that the lab runs. */
export function installPrograms() {
  const conda = installConda(Object.keys(condaPackages));
  const controllers = buildFluxControllers();
  const links = [
    ...Object.values(condaPackages).flatMap((names) => names.map((name) => [name, join(conda, name)])),
    ['helm3', join(installConda([helm3Package]), 'helm')],
    ['age', join(installConda([agePackage]), 'age')],
    ['sshd', join(installConda([opensshPackage]), 'sshd')],
    ...['source', 'kustomize', 'helm']
      .map((name) => `${name}-controller`)
      .map((name) => [name, join(controllers, name)]),
  ];
  return cached('bin', links, (folder) => {
    mkdirSync(folder);
    for (const [name, target] of links) symlinkSync(target, join(folder, name));
  });
}

function installConda(packages) {
  const prefix = cached('conda', packages, (folder) => {
    const create = ['micromamba', 'create', '--yes', '--quiet', '--prefix', folder];
    runStep(`installing ${packages.join(' ')}`, [
      ...create,
      ...['--override-channels', '--channel', 'conda-forge'],
      ...packages,
    ]);
  });
  return join(prefix, 'bin');
}

function buildFluxControllers() {
  const inputs = ['go.mod', 'go.sum'].map((name) => readFileSync(join(goModule, name), 'utf8'));
  return cached('flux-controllers', [...inputs, JSON.stringify(goSettings)], (folder) => {
    runStep('building the Flux controllers (once; about five minutes)', ['go', 'install', 'tool'], {
      cwd: goModule,
      env: { ...process.env, ...goSettings, GOBIN: folder },
    });
  });
}
