import { Forwarders } from '../../cluster/forwarders.ts';
import { claimAddress, releaseAddress } from '../../cluster/host.ts';
import { reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { asLeader } from '../leader.ts';
import { holds, loadBalancerIp } from './pools.ts';

/** An assigned address answers only while a speaker runs and an L2Advertisement covers its pool. */
export function runSpeaker(launch: Launch) {
  return asLeader(launch, 'metallb-speaker', async () => {
    const forwarders = new Forwarders(launch.log);
    const claimed = new Set<string>();
    const kinds = ['Service', 'EndpointSlice', 'IPAddressPool', 'L2Advertisement'];
    await reconcile(launch, kinds, (services, slices, pools, advertisements) => {
      const advertised = pools.filter(({ metadata }) =>
        advertisements.some(
          ({ spec }) => !spec?.ipAddressPools?.length || spec.ipAddressPools.includes(metadata.name),
        ),
      );
      forwarders.update(services, slices, (service) => {
        const address = loadBalancerIp(service);
        if (!address || !advertised.some((pool) => holds(pool, address))) return undefined;
        if (!claimed.has(address)) claimAddress(address);
        claimed.add(address);
        return address;
      });
    });
    forwarders.update([], [], () => undefined);
    for (const address of claimed) releaseAddress(address);
  });
}
