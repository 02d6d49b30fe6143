import { X509Certificate } from 'node:crypto';
import { ClusterView } from '../../health/cluster-view.ts';
import type { Obstacle, Trust, Visit } from '../../health/probe-host.ts';
import { describeObstacle, obstacleTo } from '../../health/probe-url.ts';
import { ifAllowed } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import type { Kube } from '../../kube/kube.ts';
import { backOff } from '../../kube/transport.ts';
import type { KubeObject } from '../../model/objects.ts';
import { partName } from '../../plan/catalog/part-name.ts';
import { lockUser } from '../../plan/catalog/setup-lock.ts';
import type { ServedApp } from '../../plan/plan.ts';
import type { StepContext } from '../../steps/step.ts';
import type { Session } from '../session.ts';
import { type LiveUrl, liveUrls } from './urls.ts';

type Secret = KubeObject & { data?: Record<string, string> };

/** On an Ingress or IngressRoute, marks an identity provider. The value is the path of its issuer. */
const OIDC_ANNOTATION = 'pcloud/oidc-issuer';

/** The ingress learns of a ready pod a moment after the cluster does, and reports that in no object. */
const PATIENCE_MS = 5_000;
const QUIET_MS = 1_000;

/** After a change: a healthy app is not failed for what this machine sees of it, but the user is told. */
export async function checkServed(session: Session, app: ServedApp, context: StepContext): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  const mayPass = ({ kind }: Obstacle): boolean => kind === 'not-served' && performance.now() < deadline;
  const [left] = await probeWhile(session, app, mayPass, context);
  if (!left) return;
  const command = `pcloud wait ${app.name} --env ${app.environment}`;
  const advice = ['unresolved', 'unreachable'].includes(left.obstacle.kind)
    ? '`pcloud doctor` prints the DNS records that it needs'
    : `\`${command}\` waits for it`;
  session.job.note(`${app.name} runs, but ${describeObstacle(left.url, left.obstacle)}. ${advice}.`);
}

/** Until each HTTPS URL of the app works from this machine. `oidcPath` marks it as an identity provider. */
export async function awaitServed(
  session: Session,
  app: ServedApp & { oidcPath?: string },
  context: StepContext,
): Promise<void> {
  const quietUntil = performance.now() + QUIET_MS;
  const told = new Set<string>();
  // Without a terminal a step's status is not shown, and this wait may be long.
  const onStatus = (status: string): void => {
    context.onStatus(status);
    if (performance.now() < quietUntil || told.has(status)) return;
    told.add(status);
    session.job.note(`Waiting: ${status}`);
  };
  await probeWhile(session, app, () => true, { ...context, onStatus });
}

export async function urlsOfApp({ observer }: Session, { environment, name }: ServedApp): Promise<LiveUrl[]> {
  const urls = await liveUrls(new ClusterView(observer, environment), new Set([environment]));
  return urls.filter(({ unit }) => unit === name);
}

async function probeWhile(
  session: Session,
  app: ServedApp & { oidcPath?: string },
  mayPass: (obstacle: Obstacle) => boolean,
  { signal, onStatus }: StepContext,
): Promise<{ url: string; obstacle: Obstacle }[]> {
  const kube = session.kube.withSignal(signal);
  for (let attempt = -1; ; await backOff(attempt++, signal)) {
    const secure = (await urlsOfApp(session, app)).filter(({ url }) => url.startsWith('https:'));
    const firstOfHost = new Map(secure.toReversed().map((each) => [each.host, each]));
    const probes = [...firstOfHost.values()].map(async (live) => {
      const obstacle = await obstacleTo(await visitOf(kube, app, live), !!kube.route.bastion, signal);
      return obstacle ? [{ url: live.url, obstacle }] : [];
    });
    const found = (await Promise.all(probes)).flat();
    const passing = found.filter(({ obstacle }) => mayPass(obstacle));
    if (passing.length === 0) return found;
    onStatus(passing.map(({ url, obstacle }) => describeObstacle(url, obstacle)).join('; '));
  }
}

async function visitOf(
  kube: Kube,
  app: ServedApp & { oidcPath?: string },
  { host, source, tlsSecret }: LiveUrl,
): Promise<Visit> {
  const read = async (name?: string): Promise<Secret | undefined> =>
    name ? ifAllowed(kube.get<Secret>({ ...kinds.Secret, name, namespace: app.environment })) : undefined;
  const oidcPath = app.oidcPath ?? source.metadata.annotations?.[OIDC_ANNOTATION];
  const [tls, generated] = await Promise.all([
    read(tlsSecret),
    read(oidcPath && partName(app.name, 'generated')),
  ]);
  const password = valueIn(generated, 'setupPassword');
  const login = password && `${lockUser}:${password}`;
  return {
    dial: kube.dial,
    address: app.address,
    port: 443,
    host,
    trust: trustIn(tls, app.issuer),
    oidcPath,
    login,
  };
}

/** Only what the cluster's own issuer wrote counts, or any self-signed certificate would vouch for itself. */
export function trustIn(secret: Secret | undefined, issuer: string): Trust {
  if (secret?.metadata.annotations?.['cert-manager.io/issuer-name'] !== issuer) return {};
  const [ca, leaf] = [valueIn(secret, 'ca.crt'), valueIn(secret, 'tls.crt')];
  if (/^letsencrypt-.*-staging$/.test(issuer)) return leaf ? { issued: new X509Certificate(leaf) } : {};
  const root = ca ? new X509Certificate(ca) : undefined;
  return root?.checkIssued(root) ? { ca } : {};
}

function valueIn(secret: Secret | undefined, key: string): string | undefined {
  return Buffer.from(secret?.data?.[key] ?? '', 'base64').toString() || undefined;
}
