import { posix } from 'node:path';
import { toYamlDocuments } from '../../formats/yaml.ts';
import { infrastructureSource, platformRoot } from '../../model/flux-objects.ts';
import type { PlatformKeys } from '../../model/keys.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { Manifest, SecretManifest } from '../../model/objects.ts';
import { writeBackupLogin } from '../backup/login.ts';
import { generateFile } from '../generated-files.ts';
import { userEffects } from '../git-users.ts';
import type { Plan } from '../plan.ts';
import { hideOriginals, writeSopsRules } from '../repo-basics.ts';
import { listIn } from '../resource-lists.ts';
import {
  ageKeyFile,
  ageSecret,
  deployKeyFile,
  deployKeySecret,
  keptSecret,
  neverPruned,
} from '../secret-manifests.ts';
import { gitHostOf, renderKustomization, renderSource } from '../units.ts';
import { certManager, hostKeySecretName, softServe } from './components.ts';
import { dnsTokenSecrets } from './dns-token.ts';
import { writeInfrastructure, writeInfrastructureUnit } from './infrastructure.ts';
import { writeAccess, writeCluster, type Platform } from './state.ts';

export const caSecretPath = 'infrastructure/issuer/manifests/ca.sops.yaml';

export interface PlatformParts {
  keys: PlatformKeys;
  flux: Manifest[];
  /** Packaged charts, by their path in the repo. */
  charts: Map<string, Buffer>;
  dnsToken?: string;
  backupLogin?: SecretManifest;
}

/** The platform repo, its read-only user and its first commit. */
export async function planPlatformRepo(
  platform: Platform,
  { keys, flux, charts, dnsToken, backupLogin }: PlatformParts,
): Promise<Plan> {
  const { draft, cluster, access, templates } = platform;
  await writeCluster(platform, cluster);
  await writeAccess(platform, access);
  await hideOriginals(draft);
  await writeSopsRules(draft, templates);
  for (const [path, chart] of charts) await draft.write(path, chart);

  await generateFile(draft, 'pcloud-flux/sync.yaml', renderSync(platform));
  await listIn(draft, 'pcloud-flux', ['sync.yaml']);
  const components = { 'components.yaml': toYamlDocuments(flux) };
  await writeInfrastructureUnit(platform, 'pcloud-flux', 'flux', components, fluxSecrets(keys, platform));
  await writeInfrastructure(platform, {
    adopting: true,
    secrets: {
      [softServe.name]: { 'host-key.sops.yaml': hostKeySecret(keys) },
      issuer: {
        [posix.basename(caSecretPath)]: caSecret(keys),
        ...dnsTokenSecrets(cluster.settings, dnsToken),
      },
    },
  });
  await writeBackupLogin(platform, backupLogin);
  await listIn(draft, 'environments', []);
  await listIn(draft, '', ['infrastructure', 'environments']);

  const repo = draft.repo.name;
  return [
    { type: 'server', title: `Create the repo ${repo}`, effects: [{ type: 'private-repo', repo }] },
    [
      { type: 'server', title: 'Give Flux read-only access', effects: access.users.flatMap(userEffects) },
      ...draft.commit(`Bootstrap the cluster ${cluster.name}`),
    ],
  ];
}

/** Flux's link to the repo. The root Kustomization is last: once it exists, the cluster is Flux's. */
export function renderSync({ templates, cluster }: Platform): string {
  const { repo, branch } = cluster.settings;
  const host = gitHostOf(cluster.settings);
  return [
    renderSource(templates, { ...platformRoot, host, repo, branch, permanent: true }),
    renderSource(templates, { ...infrastructureSource, host, repo, branch, permanent: true }),
    renderKustomization(templates, {
      ...platformRoot,
      path: './',
      source: platformRoot.name,
      account: 'kustomize-controller',
      orphan: true,
      permanent: true,
    }),
  ].join('---\n');
}

export function fluxSecrets(
  { flux, deploy }: PlatformKeys,
  platform: Platform,
): Record<string, SecretManifest> {
  const deployKey = deployKeySecret(fluxNamespace, deploy, platform);
  return {
    [ageKeyFile]: ageSecret(fluxNamespace, [flux.identity]),
    [deployKeyFile]: { ...deployKey, metadata: { ...deployKey.metadata, annotations: neverPruned } },
  };
}

export function hostKeySecret({ host }: PlatformKeys): SecretManifest {
  return keptSecret(
    { name: hostKeySecretName, namespace: softServe.namespace },
    { 'host-key': host.privateKey },
  );
}

function caSecret({ ca }: PlatformKeys): SecretManifest {
  const data = { 'tls.crt': ca.certificate, 'tls.key': ca.privateKey };
  return keptSecret({ name: 'pcloud-ca', namespace: certManager.namespace }, data, 'kubernetes.io/tls');
}
