import { ClusterView } from '../../health/cluster-view.ts';
import { Examiner } from '../../health/examiner.ts';
import { kinds } from '../../kube/kinds.ts';
import type { LiveObject } from '../../kube/objects.ts';
import { appUnit } from '../../model/flux-objects.ts';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import type { Phase } from '../../model/objects.ts';
import {
  appFolder,
  appNames,
  describeOrigin,
  readableAppRecords,
  urlOf,
  type AppRecord,
} from '../../plan/apps/record.ts';
import { manifestsOf } from '../../plan/units.ts';
import type { Job } from '../job.ts';
import { openEnvironment } from '../open-repos.ts';
import type { Session } from '../session.ts';
import { liveUrls, urlsByHolder } from '../status/urls.ts';
import { openAppSession } from './open-apps.ts';

interface AppState {
  phase: Phase;
  reason?: string;
  url?: string;
}

export interface AppSummary extends AppState {
  name: string;
  source?: string;
}

export async function listApps(job: Job, environment: string): Promise<AppSummary[]> {
  return summarizeApps(await openAppSession(job, environment), environment);
}

export async function summarizeApps(session: Session, environment: string): Promise<AppSummary[]> {
  const { draft, context } = await openEnvironment(session, environment);
  const [names, records, stateOf] = await Promise.all([
    appNames(draft),
    readableAppRecords(draft),
    appStates(session, context),
  ]);
  const installed = names.map(async (name): Promise<AppSummary> => {
    const record = records.get(name);
    if (!record) return { name, phase: 'Unavailable', reason: 'its app.yaml cannot be read' };
    return {
      name,
      ...(await stateOf(name, record)),
      source: describeOrigin(record.source),
    };
  });
  const leaving = (await namesInCluster(session, environment))
    .filter((name) => !names.includes(name))
    .map((name): AppSummary => ({
      name,
      phase: 'Draining',
      reason: 'it has left git, and Flux is removing it',
    }));
  return [...(await Promise.all(installed)), ...leaving];
}

/** Returns how any app of the environment is doing, and where it answers, as `pcloud status` has it. */
export async function appStates(
  { observer }: Session,
  { name: environment, suspended }: EnvironmentContext,
): Promise<(name: string, record: AppRecord) => Promise<AppState>> {
  const examiner = new Examiner(new ClusterView(observer, environment), observer.kube);
  const urlsOf = urlsByHolder(await liveUrls(examiner.reader, new Set([environment])));
  return async (name, record) => {
    const url = urlsOf({ environment, unit: name })[0] ?? urlOf(record);
    if (suspended) return { phase: 'Unavailable', reason: 'the environment is suspended', url };
    const { phase, reason } = await examiner.healthOf(appUnit(environment, name));
    return { phase, reason, url };
  };
}

/** A release can outlast its unit while Helm uninstalls it. */
async function namesInCluster({ observer }: Session, environment: string): Promise<string[]> {
  const [units, releases] = await Promise.all([
    observer.list<LiveObject<{ path?: string }>>(kinds.Kustomization, environment),
    observer.list(kinds.HelmRelease, environment),
  ]);
  const prefix = appUnit(environment, '').name;
  const fromUnits = units
    .map(({ metadata, spec }) => ({ name: metadata.name.slice(prefix.length), path: spec.path }))
    .filter(({ name, path }) => path === `./${manifestsOf(appFolder(name))}`);
  const fromReleases = releases
    .map(({ metadata }) => metadata)
    .filter(
      ({ name, labels, deletionTimestamp }) =>
        deletionTimestamp && labels?.['kustomize.toolkit.fluxcd.io/name'] === prefix + name,
    );
  return [...new Set([...fromUnits, ...fromReleases].map(({ name }) => name))];
}
