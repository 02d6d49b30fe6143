import { clusterIp } from '../cluster/dns.ts';
import { parseQuantity } from '../kube/quantity.ts';
import { capacity } from './node-object.ts';
import type { PodWorker } from './pod.ts';
import { fieldOf, readData } from './pod-data.ts';

type Variables = Record<string, string>;

/** A container's variables, in the kubelet's order: envFrom, then env, then Services where still unset. */
export async function resolveEnvironment(worker: PodWorker, container: any): Promise<Variables> {
  const links = serviceLinks(worker);
  const env: Variables = {};
  for (const { prefix = '', secretRef, configMapRef } of container.envFrom ?? []) {
    const data = await readData(worker, secretRef ? 'Secret' : 'ConfigMap', secretRef ?? configMapRef);
    for (const [key, value] of data) env[prefix + key] = value.toString();
  }
  for (const { name, value = '', valueFrom } of container.env ?? []) {
    const resolved = valueFrom
      ? await valueOf(worker, container, valueFrom)
      : expand(value, { ...links, ...env });
    if (resolved !== undefined) env[name] = resolved;
  }
  return { ...links, ...env };
}

/** `$(NAME)` is replaced if NAME is set, and `$$` is one dollar sign. Everything else stays. */
export function expand(text: string, variables: Variables): string {
  return text.replace(/\$\$|\$\(([^)]*)\)/g, (match, name) => {
    if (name === undefined) return '$';
    return Object.hasOwn(variables, name) ? variables[name]! : match;
  });
}

async function valueOf(worker: PodWorker, container: any, source: any): Promise<string | undefined> {
  if (source.fieldRef) return fieldOf(worker, source.fieldRef.fieldPath);
  if (source.resourceFieldRef) return resourceOf(container, source.resourceFieldRef);
  const kind = source.secretKeyRef ? 'Secret' : 'ConfigMap';
  const reference = source.secretKeyRef ?? source.configMapKeyRef;
  const value = (await readData(worker, kind, reference)).get(reference.key);
  if (value || reference.optional) return value?.toString();
  throw new Error(
    `couldn't find key ${reference.key} in ${kind} ${worker.pod.metadata.namespace}/${reference.name}`,
  );
}

function resourceOf(container: any, { resource, divisor = 1 }: any): string {
  const [bound, name] = resource.split('.');
  const amount = container.resources?.[bound]?.[name] ?? (bound === 'limits' ? capacity[name] : 0);
  return String(Math.ceil(parseQuantity(amount) / (parseQuantity(divisor) || 1)));
}

function serviceLinks({ cluster, pod }: PodWorker): Variables {
  const isLinked = ({ name, namespace }) =>
    (name === 'kubernetes' && namespace === 'default') ||
    (pod.spec.enableServiceLinks && namespace === pod.metadata.namespace);
  const variableName = (name: string) => name.toUpperCase().replaceAll('-', '_');
  const links: Variables = {};
  for (const { metadata, spec } of cluster.services.filter((it) => clusterIp(it) && isLinked(it.metadata))) {
    const prefix = variableName(metadata.name);
    links[`${prefix}_SERVICE_HOST`] = spec.clusterIP;
    for (const { name, port, protocol } of spec.ports) {
      const url = `${protocol.toLowerCase()}://${spec.clusterIP}:${port}`;
      const link = `${prefix}_PORT_${port}_${protocol}`;
      links[`${prefix}_SERVICE_PORT`] ??= String(port);
      links[`${prefix}_PORT`] ??= url;
      if (name) links[`${prefix}_SERVICE_PORT_${variableName(name)}`] = String(port);
      links[link] = url;
      links[`${link}_PROTO`] = protocol.toLowerCase();
      links[`${link}_PORT`] = String(port);
      links[`${link}_ADDR`] = spec.clusterIP;
    }
  }
  return links;
}
