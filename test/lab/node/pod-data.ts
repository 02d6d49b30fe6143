// What both a pod's variables and its volumes can refer to.
import type { PodWorker } from './pod.ts';

export async function readData(
  { cluster, pod }: PodWorker,
  kind: 'Secret' | 'ConfigMap',
  { name, optional }: { name: string; optional?: boolean },
): Promise<Map<string, Buffer>> {
  const object = await cluster.api.get(kind, { name, namespace: pod.metadata.namespace });
  if (!object && !optional) throw new Error(`${kind.toLowerCase()} "${name}" not found`);
  const decode = (data: Record<string, string> = {}, encoding: BufferEncoding) =>
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, encoding)] as const);
  return new Map([
    ...decode(object?.data, kind === 'Secret' ? 'base64' : 'utf8'),
    ...decode(object?.binaryData, 'base64'),
  ]);
}

/** A field of the downward API, such as `metadata.labels['app']`. */
export function fieldOf({ pod, node, network }: PodWorker, fieldPath: string): string {
  const status = { podIP: network?.ip, podIPs: network?.ip, hostIP: node.ip, hostIPs: node.ip };
  const [, section, field, key] = /^(\w+)\.(\w+)(?:\['(.*)'\])?$/.exec(fieldPath)!;
  const value = { ...pod, status }[section!][field!];
  if (key) return value?.[key] ?? '';
  if (typeof value !== 'object') return value ?? '';
  return Object.entries(value)
    .map(([name, text]) => `${name}=${JSON.stringify(text)}`)
    .join('\n');
}
