import { once } from 'node:events';
import { createServer } from 'node:https';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { obstacleTo } from '../../../src/health/probe-url.ts';
import { dialDirectly } from '../../../src/ssh/dial.ts';
import { trustIn } from '../../../src/workflows/status/await-served.ts';
import { issue, type KeyPair } from '../../lab/cluster/certificates.ts';

const lookup = vi.hoisted(() => vi.fn());
vi.mock('node:dns/promises', () => ({ lookup }));

const host = 'app.home.test';
const usages = ['digital signature', 'server auth'];
let ca: KeyPair;
let own: KeyPair;

beforeAll(async () => {
  ca = await issue({ subject: { CN: ['ca'] }, isCa: true, usages: ['cert sign'] });
  own = await issue({ subject: { CN: [host] }, hosts: [host], usages }, ca);
});

const secretFrom = (issuer: string, data: Record<string, string>): any => ({
  metadata: { annotations: { 'cert-manager.io/issuer-name': issuer } },
  data: Object.fromEntries(Object.entries(data).map(([key, pem]) => [key, btoa(pem)])),
});

/** Probes a server on loopback that shows `pair` and answers each path with a status or a document. */
async function probe(
  pair: KeyPair,
  answers = {},
  { dns = ['127.0.0.1'], viaBastion = false, ...visit }: any = {},
) {
  const logins: unknown[] = [];
  const server = createServer(pair, ({ url, headers }, response) => {
    logins.push(headers.authorization);
    const answer = answers[url] ?? 404;
    response.statusCode = typeof answer === 'number' ? answer : 200;
    response.end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  lookup.mockResolvedValue(dns.map((address) => ({ address, family: 4 })));
  const trust = trustIn(secretFrom('pcloud', { 'ca.crt': ca.cert }), 'pcloud');
  const whole = {
    dial: dialDirectly,
    address: '127.0.0.1',
    port: (server.address() as any).port,
    host,
    trust,
    ...visit,
  };
  const obstacle = await obstacleTo(whole, viaBastion, new AbortController().signal);
  return { said: obstacle ? `${obstacle.kind}: ${obstacle.message}` : 'served', logins };
}

it("takes the private CA's certificate, whatever the app answers, but not an ingress without a backend", async () => {
  expect((await probe(own, { '/': 401 })).said).toBe('served');
  expect((await probe(own, { '/': 503 })).said).toMatch(/^not-served: .*503/);
});

it('refuses a default, a self-signed and an expired certificate, and sends them nothing', async () => {
  const pairs = [
    [
      await issue({ subject: { CN: ['TRAEFIK DEFAULT CERT'] }, hosts: ['x.traefik.default'] }),
      /default certificate/,
    ],
    [await issue({ subject: { CN: [host] }, hosts: [host], usages }), /^untrusted/],
    [await issue({ subject: { CN: [host] }, hosts: [host], usages, hours: 0 }, ca), /^untrusted: .*EXPIRED/],
  ] as const;
  for (const [pair, words] of pairs) {
    expect(await probe(pair, {}, { login: 'owner:secret' })).toEqual({
      said: expect.stringMatching(words),
      logins: [],
    });
  }
});

it("takes ACME staging's certificate only when staging is configured", async () => {
  const under = async (configured: string, issuer: string, leaf = own) =>
    (await probe(own, {}, { trust: trustIn(secretFrom(issuer, { 'tls.crt': leaf.cert }), configured) })).said;
  expect(await under('letsencrypt-http-staging', 'letsencrypt-http-staging')).toBe('served');
  expect(await under('letsencrypt-http-staging', 'letsencrypt-http-staging', ca)).toMatch(/^untrusted/);
  expect(await under('letsencrypt-http', 'letsencrypt-http-staging')).toMatch(/^untrusted/);
  expect(await under('letsencrypt-http', 'letsencrypt-http')).toMatch(/^untrusted/);
  expect(trustIn(secretFrom('my-own', { 'ca.crt': ca.cert }), 'pcloud')).toEqual({});
});

it('tells a name that does not resolve, and an address that does not answer, from an app that is not served', async () => {
  const refused = () => Promise.reject(new Error('no route to host'));
  expect((await probe(own, {}, { dns: [] })).said).toMatch(/^unresolved: .*serves it at 127.0.0.1/);
  expect((await probe(own, {}, { dns: [], viaBastion: true })).said).toBe('served');
  expect((await probe(own, { '/': 502 }, { dns: [] })).said).toMatch(/^not-served/);
  expect((await probe(own, {}, { dial: refused })).said).toMatch(/^unreachable: .*no route to host/);
  expect((await probe(own, {}, { dns: ['127.0.0.2'] })).said).toMatch(/^unreachable: .*leads to 127.0.0.2/);
  expect((await probe(own, {}, { dial: refused, address: '127.0.0.2' })).said).toBe('served');
});

it('asks an identity provider for its discovery document and its keys', async () => {
  const discovery = '/realm/.well-known/openid-configuration';
  const document = { issuer: `https://${host}/realm`, jwks_uri: `https://${host}/keys` };
  const ask = async (answers) => (await probe(own, answers, { oidcPath: '/realm' })).said;
  expect(await ask({})).toContain('openid-configuration answers 404');
  expect(await ask({ [discovery]: { hello: 1 } })).toContain('is no OIDC discovery document');
  expect(await ask({ [discovery]: { ...document, issuer: 'http://localhost' } })).toContain(
    'names the issuer',
  );
  expect(await ask({ [discovery]: document, '/keys': { keys: [] } })).toContain('holds no key');
  expect(await ask({ [discovery]: document, '/keys': { keys: [{}] } })).toBe('served');
});
