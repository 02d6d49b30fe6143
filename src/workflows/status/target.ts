import type { Kube } from '../../kube/kube.ts';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import type { ClusterMarker } from '../cluster-marker.ts';
import { findCluster } from '../find-cluster.ts';
import type { Job } from '../job.ts';
import type { Session } from '../session.ts';
import type { StatusOptions } from './report.ts';

/** An open session, or else a job: then what keeps a session from opening is reported, not thrown. */
export type StatusSource = Session | Job;

export interface Target {
  kube: Kube;
  marker: ClusterMarker;
  /** The one environment to look at. */
  environment?: string;
  colleague?: EnvironmentContext;
  /** Only the git server needs one, and with it this machine's keys. */
  session: () => Promise<Session>;
}

export async function targetOf(source: StatusSource, { environment }: StatusOptions): Promise<Target> {
  if (environment !== undefined) checkEnvironmentName(environment);
  const target = 'kube' in source ? ofSession(source) : await ofJob(source);
  const held = target.colleague?.name;
  if (held && held !== (environment ?? held)) {
    throw new PcloudError(
      'forbidden',
      `this kubeconfig holds the environment "${held}", not "${environment}"`,
      'Leave out --env.',
    );
  }
  return { ...target, environment: environment ?? held };
}

function ofSession(session: Session): Target {
  const { kube, marker, colleague } = session;
  return { kube, marker, colleague: colleague?.context, session: () => Promise.resolve(session) };
}

async function ofJob(job: Job): Promise<Target> {
  const found = await findCluster(job);
  let opening: Promise<Session> | undefined;
  const session = (): Promise<Session> =>
    (opening ??= import('../session.ts').then(({ sessionAt }) => sessionAt(job, found)));
  return { kube: found.kube, marker: found.marker, colleague: found.card?.context, session };
}
