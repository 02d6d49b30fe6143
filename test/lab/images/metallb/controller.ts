import { randomUUID } from 'node:crypto';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { asLeader } from '../leader.ts';
import { injectCaBundle, serveWebhook } from '../webhook.ts';
import { allocate } from './allocation.ts';
import { checkNoOverlap, loadBalancerIp } from './pools.ts';

export async function runMetalLbController(launch: Launch) {
  const { api, env } = launch;
  const { namespace } = launch.worker.pod.metadata;
  // The speakers mount this Secret, so they start after the controller.
  await api.create('Secret', {
    metadata: { name: env.METALLB_ML_SECRET_NAME, namespace },
    stringData: { secretkey: randomUUID() },
  });

  async function validate({ kind, metadata, spec }: any) {
    if (metadata.namespace !== namespace)
      throw new Error(`resource must be created in ${namespace} namespace`);
    if (kind !== 'IPAddressPool') return;
    const { items } = await api.get('IPAddressPool', { namespace });
    const others = items.filter((pool) => pool.metadata.name !== metadata.name);
    checkNoOverlap({ metadata, spec }, others);
  }

  await Promise.all([
    serveWebhook(launch, 'metallb-webhook-service', 9443, validate),
    injectCaBundle(launch, ({ name }) => name === 'metallb-webhook-configuration'),
    asLeader(launch, 'metallb-controller', () => assignAddresses(launch)),
  ]);
}

function assignAddresses(launch: Launch) {
  const { api } = launch;
  // By Service UID: the watch may not show our last writes yet.
  const assigned = new Map<string, string | undefined>();
  const lastEvent = new Map<string, string>();

  function report(service: any, type: string, reason: string, message: string) {
    if (lastEvent.get(service.metadata.uid) === message) return;
    lastEvent.set(service.metadata.uid, message);
    api.event('Service', service, { type, reason, message, from: 'metallb-controller' });
  }

  function decide(service: any, services: any[], pools: any[]) {
    const { uid, name, namespace } = service.metadata;
    const addressOf = (it: any) =>
      assigned.has(it.metadata.uid) ? assigned.get(it.metadata.uid) : loadBalancerIp(it);
    const others = services.filter((it) => it !== service && addressOf(it));
    try {
      const result = allocate(
        service,
        addressOf(service),
        pools,
        new Map(others.map((it) => [it, addressOf(it)!])),
      );
      assigned.set(uid, result.address);
      report(service, 'Normal', 'IPAllocated', `Assigned IP ["${result.address}"]`);
      return result;
    } catch (error: any) {
      assigned.set(uid, undefined);
      const message = `Failed to allocate IP for "${namespace}/${name}": ${error.message}`;
      report(service, 'Warning', 'AllocationFailed', message);
    }
  }

  return reconcile(launch, ['Service', 'IPAddressPool'], (all, pools) => {
    const services = all.filter(({ spec }) => spec.type === 'LoadBalancer' && !spec.loadBalancerClass);
    return forEach(services, async (service) => {
      const { address, pool } = decide(service, services, pools) ?? {};
      if (address === loadBalancerIp(service)) return;
      const annotations = { 'metallb.io/ip-allocated-from-pool': pool?.metadata.name ?? null };
      await api.patch('Service', service.metadata, { metadata: { annotations } });
      await api.setStatus('Service', service, {
        loadBalancer: { ingress: address ? [{ ip: address }] : null },
      });
    });
  });
}
