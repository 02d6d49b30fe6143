import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once, setMaxListeners } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { dialDirectly } from '../../../../src/ssh/dial.ts';
import { checkAnswering } from '../../../../src/workflows/doctor/answering.ts';
import { checkDns, neededRecords } from '../../../../src/workflows/doctor/dns.ts';
import { lines, settings, survey } from './sample.ts';

const pool = '192.168.1.240-192.168.1.250';

// As every job does.
setMaxListeners(0);

describe('addresses that answer', () => {
  /** Leads each address to an open or a closed port of loopback. Any other stays silent. */
  async function probe(network: (host: string) => string | undefined, cluster = {}, isReturning = false) {
    const [open, closed] = [createServer((socket) => socket.destroy()), createServer()];
    await Promise.all([open, closed].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
    const ports = {
      open: (open.address() as AddressInfo).port,
      closed: (closed.address() as AddressInfo).port,
    };
    closed.close();
    onTestFinished(() => void open.close());
    const dial = (host, _, signal) =>
      network(host) ? dialDirectly('127.0.0.1', ports[network(host)!], signal) : new Promise<never>(() => {});
    const dialer = { dial, signal: new AbortController().signal };
    return lines(
      await checkAnswering(dialer, settings(pool), survey(cluster), { isReturning, patienceMs: 200 }),
    );
  }
  const withNode = (others) => (host) => ({ '192.168.1.10': 'open', ...others })[host];

  it('finds devices with open and with closed ports', async () => {
    expect(await probe(withNode({}))).toMatch(/^ok: .* 11 unused/);
    expect(await probe(withNode({ '192.168.1.241': 'open', '192.168.1.247': 'closed' }))).toMatch(
      /^problem: .*at 192.168.1.241, 192.168.1.247, in/,
    );
  });

  it("lets the cluster's own addresses answer", async () => {
    const services = [{ status: { loadBalancer: { ingress: [{ ip: '192.168.1.245' }] } } }];
    expect(await probe(withNode({ '192.168.1.245': 'open' }), { services })).toMatch(/^ok/);
    expect(await probe(withNode({ '192.168.1.240': 'open' }), {}, true)).toMatch(/^ok/);
    expect(await probe(withNode({ '192.168.1.245': 'open' }), {}, true)).toMatch(/^warning/);
  });

  it('concludes nothing where nothing or everything answers', async () => {
    expect(await probe(() => undefined)).toMatch(/^not-checked: .*no answer from the nodes/);
    expect(await probe(() => 'closed')).toMatch(/^not-checked: a firewall/);
  });
});

describe('DNS', () => {
  /** `answer` gives an address, null for none, or undefined to stay silent. */
  async function ask(answer: (name: string) => string | null | undefined, given = {}, isInstalled = false) {
    const server = createSocket('udp4', (query, { port, address }) => {
      const end = query.indexOf(0, 12);
      const found = answer(query.toString('latin1', 13, end).replace(/[^\w-]/g, '.'));
      if (found === undefined) return;
      const header = [query[0]!, query[1]!, 0x81, 0x80, 0, 1, 0, found ? 1 : 0, 0, 0, 0, 0];
      const record = found ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 5, 0, 4, ...found.split('.').map(Number)] : [];
      server.send(Buffer.from([...header, ...query.subarray(12, end + 5), ...record]), port, address);
    });
    await once(server.bind(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const resolver = new Resolver();
    resolver.setServers([`127.0.0.1:${server.address().port}`]);
    const patienceMs = answer('') === undefined ? 50 : 10_000;
    return lines(await checkDns(settings(pool, given), [], { isInstalled, patienceMs, resolver }));
  }
  const nipIo = (name) => /(\d+-\d+-\d+-\d+)\.nip\.io/.exec(name)?.[1]!.replaceAll('-', '.') ?? null;
  const guarded = (name) => (nipIo(name)?.startsWith('192.168.') ? null : nipIo(name));
  const own = { domain: 'home.test' };

  it('passes a name that leads to the ingress', async () => {
    expect(await ask(nipIo)).toMatch(/^ok: \*.192-168-1-241.nip.io leads to 192.168.1.241/);
  });

  it('tells a router that drops private answers from a missing or wrong record', async () => {
    expect(await ask(guarded)).toMatch(/^warning: .*drops answers with private.*Exempt 192-168-1-241.nip.io/);
    expect(await ask(guarded, own, true)).toMatch(/^problem: .*drops answers.*Exempt home.test/);
    expect(await ask(nipIo, own)).toMatch(
      /does not resolve \| Add the record \*.home.test A 192.168.1.241.$/,
    );
    expect(await ask((name) => nipIo(name) ?? '192.168.1.9', own)).toContain('leads to 192.168.1.9, not');
    expect(await ask(() => null, own)).toContain('could not be checked');
  });

  it('does not judge by a silent server', async () => {
    expect(await ask(() => undefined)).toMatch(/^not-checked/);
  });

  it('asks for one record for each domain that no other covers', () => {
    expect(neededRecords(settings(pool), ['a.192-168-1-241.nip.io'])).toEqual([]);
    expect(neededRecords(settings(pool, own), ['a.home.test', 'shop.test']).map(({ name }) => name)).toEqual([
      '*.home.test',
      '*.shop.test',
    ]);
  });
});
