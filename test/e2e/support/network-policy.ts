type Labels = Record<string, string>;

export interface Endpoint {
  namespace: string;
  labels: Labels;
}

/** Whether NetworkPolicies let `from` open a port of `to`. With no `from`, the caller is outside the cluster. */
export function letsIn(
  policies: any[],
  from: Endpoint | undefined,
  to: Endpoint,
  port: number,
  protocol = 'TCP',
) {
  const guarding = policies.filter(
    ({ metadata, spec }) =>
      metadata.namespace === to.namespace &&
      spec.policyTypes.includes('Ingress') &&
      selects(spec.podSelector, to.labels),
  );
  const isCaller = ({ ipBlock, namespaceSelector, podSelector = {} }) => {
    if (ipBlock) throw new Error('an ipBlock means different things to different network plugins');
    if (!from) return false;
    const inNamespace = namespaceSelector
      ? selects(namespaceSelector, { 'kubernetes.io/metadata.name': from.namespace })
      : from.namespace === to.namespace;
    return inNamespace && selects(podSelector, from.labels);
  };
  const isPort = (open) =>
    open.protocol === protocol && port >= (open.port ?? 0) && port <= (open.endPort ?? open.port ?? Infinity);
  const allows = (rule) =>
    (!rule.from?.length || rule.from.some(isCaller)) && (!rule.ports?.length || rule.ports.some(isPort));
  return guarding.length === 0 || guarding.some(({ spec }) => spec.ingress?.some(allows));
}

function selects({ matchLabels = {}, matchExpressions = [] }: any, labels: Labels) {
  const holds = ({ key, operator, values = [] as string[] }) =>
    ({
      In: values.includes(labels[key]),
      NotIn: !values.includes(labels[key]),
      Exists: key in labels,
      DoesNotExist: !(key in labels),
    })[operator];
  return (
    Object.entries(matchLabels).every(([key, value]) => labels[key] === value) &&
    matchExpressions.every(holds)
  );
}
