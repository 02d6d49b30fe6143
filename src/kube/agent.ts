import http from 'node:http';
import https from 'node:https';
import { BlockList, isIP } from 'node:net';
import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import { PcloudError } from '../model/errors.ts';

/** A watch holds its connection. Calls share a few, since a TLS handshake costs more than a call does. */
export interface Agents {
  calls: http.Agent;
  streams: http.Agent;
}

export async function createAgents(cluster: Cluster): Promise<Agents> {
  return { calls: await createAgent(cluster, 8), streams: await createAgent(cluster, Infinity) };
}

/** A keep-alive agent that takes the route to the cluster that kubectl would take. */
async function createAgent({ server, proxyUrl }: Cluster, maxSockets: number): Promise<http.Agent> {
  const url = new URL(server);
  const secure = url.protocol === 'https:';
  const options = { keepAlive: true, maxSockets };
  const proxy = proxyUrl || proxyFromEnvironment(url, process.env);
  if (!proxy) return secure ? new https.Agent(options) : new http.Agent(options);
  if (!URL.canParse(proxy)) {
    throw new PcloudError(
      'invalid-input',
      `the proxy for ${server} is not a URL`,
      'Correct proxy-url in the kubeconfig, or HTTPS_PROXY.',
    );
  }
  if (proxy.startsWith('socks')) return (await import('./socks-agent.ts')).socksAgent(proxy, options);
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}

/** Go's rules, which kubectl and Helm follow: loopback is never proxied, and NO_PROXY may hold ranges. */
export function proxyFromEnvironment(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const proxy = variable(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const exceptions = `localhost,127.0.0.0/8,::1,${variable('NO_PROXY')}`.toLowerCase().split(',');
  if (!proxy || exceptions.some((exception) => covers(exception.trim(), url))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(exception: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const [network = '', bits] = exception.split('/');
  if (isIP(network)) {
    const [family, width] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
    const prefix = Number(bits ?? width);
    if (!(prefix >= 0 && prefix <= width)) return false;
    const range = new BlockList();
    range.addSubnet(network, prefix, family);
    return range.check(host, family);
  }
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const domain = exception.replace(new RegExp(`:${port}$`), '').replace(/^\*\./, '.');
  if (domain === '*' || domain === url.hostname) return true;
  return domain !== '' && host.endsWith(domain.startsWith('.') ? domain : `.${domain}`);
}
