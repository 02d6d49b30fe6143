import { addressOf } from '../../health/judge-object.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import type { Settings } from '../../model/settings.ts';
import { wantedComponents } from '../../plan/platform/components.ts';
import { ok, orOk, problem, warning, type Verdict } from './finding.ts';
import { howToDisable, runsServiceLb, serversWith } from './k3s.ts';
import { defaultClasses, namesOf, type Survey } from './survey.ts';

const useLoadBalancer = 'Set existing.loadBalancer: true in pcloud.yaml, and give addresses from its pool.';

/** A CRD that shows a component to be installed already. */
const telltales: Record<string, { crd: string; title: string; remedy: string }> = {
  metallb: { crd: 'ipaddresspools.metallb.io', title: 'MetalLB', remedy: useLoadBalancer },
  longhorn: {
    crd: 'volumes.longhorn.io',
    title: 'Longhorn',
    remedy: 'Set existing.storageClass in pcloud.yaml to its StorageClass.',
  },
  'cert-manager': {
    crd: 'certificates.cert-manager.io',
    title: 'cert-manager',
    remedy: 'Set existing.issuer in pcloud.yaml to one of its ClusterIssuers.',
  },
  flux: {
    crd: 'kustomizations.kustomize.toolkit.fluxcd.io',
    title: 'Flux',
    remedy: 'pcloud needs a Flux of its own, so remove that one or use another cluster.',
  },
};

export function partsOf(settings: Partial<Settings>): string[] {
  // Which components are wanted depends on no setting that has to be completed.
  return ['flux', ...wantedComponents(settings as Settings).map(({ name }) => name)];
}

/** pcloud installs over nothing that is not its own. `fresh` names the parts that it has yet to install. */
export async function checkOtherParts(kube: Kube, survey: Survey, fresh: string[]): Promise<Verdict[]> {
  const [hasServiceLb, ...foreign] = await Promise.all([
    runsServiceLb(kube, survey.nodes),
    ...fresh.map((part) => findForeign(kube, survey, part)),
  ]);
  const serviceLb = problem(
    "k3s's ServiceLB is on, which would put git on port 22 of every node and lock you out",
    `Add ${howToDisable('servicelb')}. Then delete the ServiceAccount kube-system/svclb.`,
  );
  return orOk([hasServiceLb && serviceLb, ...foreign], "nothing competes with pcloud's own parts");
}

export async function findForeign(kube: Kube, survey: Survey, part: string): Promise<Verdict | undefined> {
  const telltale = telltales[part];
  if (telltale && (await kube.get({ ...kinds.CustomResourceDefinition, name: telltale.crd })))
    return problem(`the cluster already has ${telltale.title}`, telltale.remedy);
  if (part === 'metallb') return findLoadBalancer(survey);
  if (telltale) return undefined;
  if (part === 'traefik' && survey.ingressClasses.length > 0) {
    return problem(
      `the cluster already has an ingress controller (class ${namesOf(survey.ingressClasses).join(', ')})`,
      serversWith('traefik', survey.nodes)
        ? `If it is k3s's own, add ${howToDisable('traefik')}. Otherwise set existing.ingressClass in pcloud.yaml.`
        : 'Set existing.ingressClass in pcloud.yaml to that class.',
    );
  }
  const claims = await kube.list(kinds.PersistentVolumeClaim, { namespace: part });
  if (claims.length === 0 && !survey.pods.some(({ metadata }) => metadata.namespace === part))
    return undefined;
  return problem(
    `there are pods or volumes in the namespace ${part}`,
    'pcloud needs that namespace, so move them.',
  );
}

/** MetalLB would take such a Service over. One on a node's own address is ServiceLB's doing. */
function findLoadBalancer({ services, nodeAddresses }: Survey): Verdict | undefined {
  const served = services.find((service) => {
    const address = addressOf(service);
    return address && !nodeAddresses.has(address) && !('loadBalancerClass' in service.spec);
  });
  if (!served) return undefined;
  const { namespace, name } = served.metadata;
  return problem(
    `the cluster already has a load balancer, which gave ${addressOf(served)} to the Service ${namespace}/${name}`,
    useLoadBalancer,
  );
}

export function checkDefaultClass(survey: Survey, { existing }: Partial<Settings>): Verdict[] {
  const defaults = defaultClasses(survey);
  const [other] = defaults.filter((name) => name !== (existing?.storageClass ?? 'longhorn'));
  if (other === undefined) return [ok('no other default storage class')];
  const found =
    defaults.length > 1
      ? `${defaults.join(' and ')} are all default storage classes, so a claim that names none gets the newest`
      : `${other} is the default storage class, and gets each claim that names none`;
  const remedy =
    other === 'local-path' && serversWith('local-storage', survey.nodes)
      ? `add ${howToDisable('local-storage')}`
      : `run \`kubectl annotate storageclass ${other} storageclass.kubernetes.io/is-default-class-\``;
  return [
    warning(found, `pcloud's own claims name their class. Unless something relies on ${other}, ${remedy}.`),
  ];
}
