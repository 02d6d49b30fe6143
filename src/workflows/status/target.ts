import type { Kube } from '../../kube/kube.ts';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import type { SshConnection } from '../../ssh/connection.ts';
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
  /** Only this needs the keys of this machine. */
  git: () => Promise<SshConnection>;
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
  return { kube, marker, colleague: colleague?.context, git: () => Promise.resolve(session.connection) };
}

async function ofJob(job: Job): Promise<Target> {
  const found = await findCluster(job);
  const { kube, marker, card } = found;
  async function connect(): Promise<SshConnection> {
    const { gitConnection, gitLoginAt } = await import('../git-login.ts');
    return gitConnection(job, kube, await gitLoginAt(job, found));
  }
  let connecting: Promise<SshConnection> | undefined;
  return { kube, marker, colleague: card?.context, git: () => (connecting ??= connect()) };
}
