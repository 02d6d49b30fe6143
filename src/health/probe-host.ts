import type { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { connect, type TLSSocket } from 'node:tls';
import { plainText } from '../formats/plain-text.ts';
import { messageOf } from '../model/errors.ts';
import type { Dial } from '../ssh/dial.ts';

/** What may sign a host's certificate. With neither, this machine's own authorities. */
export interface Trust {
  /** A private CA. */
  ca?: string;
  /** The very certificate that ACME staging issued, whose root no machine holds. */
  issued?: X509Certificate;
}

export interface Visit {
  dial: Dial;
  address: string;
  port: number;
  host: string;
  trust: Trust;
  /** For an identity provider: the path of its issuer. */
  oidcPath?: string;
  /** `USER:PASSWORD` of a lock at the ingress. It is sent only to a host that has proved itself. */
  login?: string;
}

/** Why a URL does not work. The first two kinds are the cluster's doing, the others this machine's. */
export class Obstacle extends Error {
  constructor(
    readonly kind: 'not-served' | 'untrusted' | 'unreachable' | 'unresolved',
    message: string,
  ) {
    super(plainText(message).slice(0, 500));
  }
}

const DIAL_MS = 2_000;
const ANSWER_MS = 5_000;
const LARGEST_DOCUMENT = 1 << 20;

/** Throws an Obstacle unless the host has a valid certificate and an app behind it. */
export async function probeHost(visit: Visit, signal: AbortSignal): Promise<void> {
  if (visit.oidcPath !== undefined) return probeProvider(visit, visit.oidcPath, signal);
  const { status } = await ask(visit, 'HEAD', '/', signal);
  if ([502, 503, 504].includes(status)) {
    throw new Obstacle('not-served', `the ingress answers ${status}, so it does not reach the app`);
  }
}

async function probeProvider(visit: Visit, issuerPath: string, signal: AbortSignal): Promise<void> {
  const path = `${issuerPath.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const { issuer, jwks_uri: keysUrl } = await document(visit, path, signal);
  if (typeof issuer !== 'string' || typeof keysUrl !== 'string' || !URL.canParse(keysUrl)) {
    throw new Obstacle(
      'not-served',
      `${path} is no OIDC discovery document: it needs an issuer and a jwks_uri`,
    );
  }
  const expected = `https://${visit.host}${issuerPath}`;
  if (issuer.replace(/\/$/, '') !== expected.replace(/\/$/, '')) {
    throw new Obstacle(
      'not-served',
      `OIDC discovery names the issuer ${issuer}, and clients will expect ${expected}`,
    );
  }
  // Whatever the app names, only the ingress is asked.
  const { hostname: host, pathname, search } = new URL(keysUrl);
  const login = host === visit.host ? visit.login : undefined;
  const { keys } = await document({ ...visit, host, login }, pathname + search, signal);
  if (!Array.isArray(keys) || keys.length === 0) throw new Obstacle('not-served', `${keysUrl} holds no key`);
}

async function document(visit: Visit, path: string, signal: AbortSignal): Promise<Record<string, unknown>> {
  const { status, body } = await ask(visit, 'GET', path, signal);
  if (status !== 200) throw new Obstacle('not-served', `${path} answers ${status}`);
  try {
    return { ...(JSON.parse(body) as object) };
  } catch {
    throw new Obstacle('not-served', `${path} does not answer with JSON`);
  }
}

async function ask(
  visit: Visit,
  method: string,
  path: string,
  outer: AbortSignal,
): Promise<{ status: number; body: string }> {
  const { dial, address, port, host, trust, login } = visit;
  const dialing = AbortSignal.timeout(DIAL_MS);
  const stream = await dial(address, port, AbortSignal.any([outer, dialing])).catch((error: unknown) => {
    outer.throwIfAborted();
    throw new Obstacle(
      'unreachable',
      `${address} port ${port}: ${dialing.aborted ? 'no answer' : messageOf(error)}`,
    );
  });
  const answering = AbortSignal.timeout(ANSWER_MS);
  const signal = AbortSignal.any([outer, answering]);
  // The certificate is judged below, before anything is sent.
  const socket = connect({ socket: stream, servername: host, ca: trust.ca, rejectUnauthorized: false });
  socket.on('error', () => {});
  try {
    await once(socket, 'secureConnect', { signal });
    checkCertificate(socket, visit);
    const options = { createConnection: () => socket, method, path, headers: { host }, auth: login, signal };
    const [response] = (await once(request(options).end(), 'response')) as [IncomingMessage];
    let body = '';
    for await (const chunk of response.setEncoding('utf8')) {
      if ((body += chunk as string).length > LARGEST_DOCUMENT) break;
    }
    return { status: response.statusCode!, body };
  } catch (error) {
    outer.throwIfAborted();
    if (error instanceof Obstacle) throw error;
    throw new Obstacle('not-served', answering.aborted ? 'it does not answer' : messageOf(error));
  } finally {
    socket.destroy();
    stream.destroy();
  }
}

function checkCertificate(socket: TLSSocket, { host, trust }: Visit): void {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate?.checkHost(host)) {
    throw new Obstacle('not-served', 'the ingress shows its default certificate, or one for another name');
  }
  const isIssued = trust.issued?.raw.equals(certificate.raw) && Date.parse(certificate.validTo) > Date.now();
  if (socket.authorized || isIssued) return;
  throw new Obstacle('untrusted', `its certificate is not valid: ${String(socket.authorizationError)}`);
}
