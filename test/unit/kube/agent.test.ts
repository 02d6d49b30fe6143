import { expect, it } from 'vitest';
import { proxyFromEnvironment } from '../../../src/kube/agent.ts';

it.each([
  ['https://kube.lan:6443', '', true],
  ['https://127.0.0.1:6443', '', false],
  ['https://[::1]:6443', '', false],
  ['https://10.1.2.3:6443', 'other, 10.0.0.0/8', false],
  ['https://11.1.2.3:6443', '10.0.0.0/8,10.0.0.0/99', true],
  ['https://10.1.2.3:6443', '10.1.2.3:6443', false],
  ['https://kube.lan:6443', 'kube.lan:443', true],
  ['https://kube.lan:6443', 'LAN', false],
  ['https://kube.lan:6443', '.kube.lan', true],
  ['https://kube.plan:6443', 'lan', true],
  ['https://kube.lan:6443', '*', false],
])('%s with NO_PROXY "%s" is proxied: %s', (server, NO_PROXY, isProxied) => {
  const proxy = proxyFromEnvironment(new URL(server), { https_proxy: 'proxy.test:3128', NO_PROXY });
  expect(proxy).toBe(isProxied ? 'http://proxy.test:3128' : undefined);
});
