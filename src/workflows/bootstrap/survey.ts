import { mergeValues } from '../../formats/values.ts';
import { addressOf, type Service } from '../../health/judge-object.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { PcloudError } from '../../model/errors.ts';
import type { KubeObject, ObjectKind } from '../../model/objects.ts';
import type { Settings } from '../../model/settings.ts';
import { wantedComponents } from '../../plan/platform/components.ts';
import type { Node } from '../cluster-facts.ts';
import { runsServiceLb } from './service-lb.ts';

interface Finding {
  found: string;
  remedy: string;
}

const useLoadBalancer = 'set existing.loadBalancer: true, and give addresses from its pool';

const serviceLb: Finding = {
  found: "k3s's ServiceLB, which would put git on port 22 of every node and lock you out",
  remedy:
    'add `disable: [servicelb]` to /etc/rancher/k3s/config.yaml on each server, restart k3s, ' +
    'and delete the ServiceAccount kube-system/svclb',
};

/** A CRD that shows a component to be installed already. */
const telltales: Record<string, Finding & { crd: string }> = {
  metallb: { crd: 'ipaddresspools.metallb.io', found: 'MetalLB', remedy: useLoadBalancer },
  longhorn: {
    crd: 'volumes.longhorn.io',
    found: 'Longhorn',
    remedy: 'set existing.storageClass to its StorageClass',
  },
  'cert-manager': {
    crd: 'certificates.cert-manager.io',
    found: 'cert-manager',
    remedy: 'set existing.issuer to one of its ClusterIssuers',
  },
  flux: {
    crd: 'kustomizations.kustomize.toolkit.fluxcd.io',
    found: 'Flux',
    remedy: 'pcloud needs a Flux of its own, so remove that one or use another cluster',
  },
};

export function partsOf(settings: Settings): string[] {
  return ['flux', ...wantedComponents(settings).map(({ name }) => name)];
}

/** Refuses to install over anything that is not pcloud's. `ours` names the parts of an earlier run. */
export async function refuseTakeover(
  kube: Kube,
  settings: Settings,
  nodes: Node[],
  ours: string[],
): Promise<void> {
  const fresh = partsOf(settings).filter((part) => !ours.includes(part));
  const found = await Promise.all([
    ...fresh.map((part) => findForeign(kube, part, nodes)),
    runsServiceLb(kube, nodes).then((runs) => (runs ? serviceLb : undefined)),
  ]);
  const findings = found.filter((finding) => finding !== undefined);
  if (findings.length === 0) return;
  throw new PcloudError(
    'already-exists',
    [
      'the cluster already has parts that pcloud will not take over:',
      ...findings.map((finding) => `- ${finding.found}: ${finding.remedy}`),
    ].join('\n'),
    'Nothing was changed. The `existing` settings go in pcloud.yaml.',
  );
}

async function findForeign(kube: Kube, part: string, nodes: Node[]): Promise<Finding | undefined> {
  const telltale = telltales[part];
  if (telltale && (await kube.get({ ...kinds.CustomResourceDefinition, name: telltale.crd })))
    return telltale;
  if (part === 'metallb') return findLoadBalancer(kube, nodes);
  if (telltale) return undefined;
  if (part === 'traefik') {
    const names = (await kube.list(kinds.IngressClass)).map(({ metadata }) => metadata.name);
    const found = `an ingress controller (class ${names.join(', ')})`;
    if (names.length > 0) return { found, remedy: 'set existing.ingressClass to that class' };
  }
  const inUse = await Promise.all(
    [kinds.Pod, kinds.PersistentVolumeClaim].map((kind) => kube.list(kind, { namespace: part })),
  );
  if (inUse.flat().length === 0) return undefined;
  return {
    found: `pods or volumes in the namespace ${part}`,
    remedy: 'pcloud needs that namespace, so move them',
  };
}

/** MetalLB would take such a Service over. One on a node's own address is ServiceLB's doing. */
async function findLoadBalancer(kube: Kube, nodes: Node[]): Promise<Finding | undefined> {
  const ofNodes = nodes.flatMap(({ status }) => status?.addresses?.map(({ address }) => address) ?? []);
  const served = (await kube.list<Service>(kinds.Service)).find((service) => {
    const address = addressOf(service);
    return address && !ofNodes.includes(address) && !('loadBalancerClass' in service.spec);
  });
  if (!served) return undefined;
  const { namespace, name } = served.metadata;
  return {
    found: `a load balancer, which gave ${addressOf(served)} to the Service ${namespace}/${name}`,
    remedy: useLoadBalancer,
  };
}

/** Checks that the parts named under `existing` are there, and finds what the user left out about them. */
export async function fitToCluster(
  kube: Kube,
  given: Partial<Settings>,
  services: Service[],
): Promise<Partial<Settings>> {
  const { storageClass, ingressClass, issuer } = given.existing ?? {};
  const [classes] = await Promise.all([
    requireNamed(kube, kinds.StorageClass, storageClass),
    requireNamed(kube, kinds.IngressClass, ingressClass),
    issuer && requireNamed(kube, kinds.ClusterIssuer, issuer),
  ]);
  const hasOtherDefault = classes.some(
    ({ metadata }) =>
      metadata.name !== 'longhorn' &&
      metadata.annotations?.['storageclass.kubernetes.io/is-default-class'] === 'true',
  );
  return mergeValues(
    // A second default class would take the claims of what already runs there.
    hasOtherDefault && !storageClass
      ? { chartValues: { longhorn: { persistence: { defaultClass: false } } } }
      : {},
    ingressClass ? findIngress(given, services) : {},
    given,
  );
}

async function requireNamed(kube: Kube, kind: ObjectKind, name: string | undefined): Promise<KubeObject[]> {
  const objects = await kube.list(kind);
  const names = objects.map(({ metadata }) => metadata.name);
  if (name === undefined || names.includes(name)) return objects;
  throw new PcloudError(
    'not-found',
    `the cluster has no ${kind.kind} "${name}"; it has ${names.join(', ') || 'none'}`,
    'Correct the name under `existing`.',
  );
}

function findIngress({ ingressIp, existing }: Partial<Settings>, services: Service[]): Partial<Settings> {
  if (ingressIp && existing?.ingressNamespace) return {};
  const [service, ...others] = services.filter((candidate) => {
    const address = addressOf(candidate);
    const { ports = [] } = candidate.spec as { ports?: { port: number }[] };
    return address && address === (ingressIp ?? address) && ports.some(({ port }) => port === 443);
  });
  if (service && others.length === 0) {
    return { ingressIp: addressOf(service), existing: { ingressNamespace: service.metadata.namespace } };
  }
  throw new PcloudError(
    'invalid-input',
    'cannot tell which Service belongs to the existing ingress controller',
    'Set ingressIp to its address and existing.ingressNamespace to the namespace of its pods.',
  );
}
