import { AddressPool } from '../../model/addresses.ts';
import type { Settings } from '../../model/settings.ts';
import { notChecked, orOk, problem, some, warning, type Verdict } from './finding.ts';
import { k3sPodRanges } from './k3s.ts';
import { addressOfNode, type Survey } from './survey.ts';

const chooseAnother = 'Choose free addresses on the network that the nodes themselves are on.';

/** The pool against the addresses of pods and Services. Those of nodes are among the checks of the settings. */
export function checkPool(settings: Settings, survey: Survey): Verdict[] {
  const pool = new AddressPool(settings.addressPool);
  const { nodes, pods, services, serviceRanges } = survey;
  const podRanges = [...k3sPodRanges(nodes), ...nodes.flatMap(({ spec }) => spec.podCIDRs ?? [])];
  const podAddresses = pods.flatMap(({ spec, status }) => (spec.hostNetwork ? [] : (status?.podIP ?? [])));
  const clusterIps = services.flatMap(({ spec }) => (spec as { clusterIPs?: string[] }).clusterIPs ?? []);
  const clash = (owners: string, ranges: string[], addresses: string[]): Verdict | undefined => {
    const taken = ranges.find((range) => pool.overlaps(range)) ?? addresses.find((each) => pool.has(each));
    return taken
      ? problem(`the address pool overlaps ${taken}, which is for ${owners}`, chooseAnother)
      : undefined;
  };
  const ofPods = clash('pods', podRanges, podAddresses);
  const ofServices = clash('Services', serviceRanges, clusterIps);
  const external = services.flatMap(({ metadata, spec }) =>
    ((spec as { externalIPs?: string[] }).externalIPs ?? [])
      .filter((address) => pool.has(address))
      .map((address) =>
        problem(
          `the address pool holds ${address}, an external IP of the Service ${metadata.namespace}/${metadata.name}`,
          'Leave that address out of the pool.',
        ),
      ),
  );
  const verdicts = orOk(
    [ofPods, ofServices, ...external, !ofPods && !ofServices && farFromNodes(settings, survey)],
    `${pool.entries().join(', ')} holds no address of a pod or of the Service range`,
  );
  if (serviceRanges.length > 0) return verdicts;
  return [
    ...verdicts,
    notChecked('the cluster does not publish its Service range, so only addresses in use count'),
  ];
}

/** Nodes do not report their netmask, so this can only be a warning. */
function farFromNodes({ addressPool, existing }: Settings, { nodes }: Survey): Verdict | undefined {
  const addresses = nodes.flatMap((node) => addressOfNode(node) ?? []);
  const pool = new AddressPool(addressPool);
  if (existing?.loadBalancer || addresses.some((address) => pool.overlaps(`${address}/24`))) return undefined;
  return warning(
    `the address pool is not in the /24 of any node (${some(addresses)})`,
    "MetalLB answers only on the nodes' own network. Unless that is wider than a /24, choose another pool.",
  );
}
