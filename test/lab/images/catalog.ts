import { join } from 'node:path';
import { fullImageName } from '../node/image-store.ts';
import { findProgram } from '../setup/prerequisites.js';
import { runCertManager } from './cert-manager/controller.ts';
import { checkApi, injectAuthority, serveCertManagerWebhook } from './cert-manager/webhook.ts';
import { echo } from './echo.ts';
import type { Image, Launch } from './image.ts';
import { runLonghornManagerImage } from './longhorn/commands.ts';
import { runProvisioner, runResizer } from './longhorn/provisioner.ts';
import { runMetalLbController } from './metallb/controller.ts';
import { runSpeaker } from './metallb/speaker.ts';
import { processImage } from './process.ts';

const installed = (name: string, user: number) =>
  processImage(name, user, () => ({ file: findProgram(name)! }));
const simulated = (run: Image['run'], ...commands: string[]): Image => ({ run, commands });

const softServe = processImage('soft', 0, ({ settings, paths }: Launch) => ({
  file: settings.soft ?? join(paths.bundles, 'soft-serve.mjs'),
  entrypointArgs: ['serve'],
  env: { SOFT_SERVE_DATA_PATH: '/soft-serve' },
}));

const images: Record<string, Image> = {
  'ghcr.io/fluxcd/source-controller': installed('source-controller', 65534),
  'ghcr.io/fluxcd/kustomize-controller': installed('kustomize-controller', 65534),
  'ghcr.io/fluxcd/helm-controller': installed('helm-controller', 65534),
  'docker.io/library/traefik': installed('traefik', 0),
  'docker.io/charmcli/soft-serve': softServe,
  'quay.io/metallb/controller': simulated(runMetalLbController),
  'quay.io/metallb/speaker': simulated(runSpeaker),
  'docker.io/longhornio/longhorn-manager': simulated(runLonghornManagerImage),
  'docker.io/longhornio/csi-provisioner': simulated(runProvisioner),
  'docker.io/longhornio/csi-resizer': simulated(runResizer),
  'quay.io/jetstack/cert-manager-controller': simulated(runCertManager),
  'quay.io/jetstack/cert-manager-webhook': simulated(serveCertManagerWebhook),
  'quay.io/jetstack/cert-manager-cainjector': simulated(injectAuthority),
  'quay.io/jetstack/cert-manager-startupapicheck': simulated(checkApi),
};

const crashing: Image = {
  run: () => Promise.reject(new Error('fatal: this image always crashes')),
};

export function imageFor(reference: string): Image {
  if (reference.includes('crashing')) return crashing;
  return images[fullImageName(reference).replace(/[:@][^/]*$/, '')] ?? { run: echo };
}
