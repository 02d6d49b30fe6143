import { isDeepStrictEqual } from 'node:util';
import type { Kube } from '../../kube/kube.ts';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import { PcloudError } from '../../model/errors.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import type { SshConnection } from '../../ssh/connection.ts';
import type { ClusterMarker } from '../cluster-marker.ts';
import { findCluster, identifyCluster, type FoundCluster } from '../find-cluster.ts';
import type { Job } from '../job.ts';
import type { StatusOptions } from './report.ts';

/** In place of a session, so that what keeps one from opening is reported, not thrown. */
export interface Target {
  kube: Kube;
  marker: ClusterMarker;
  /** The one environment to look at. */
  environment?: string;
  colleague?: EnvironmentContext;
  /** Only this needs the keys of this machine. */
  git: () => Promise<SshConnection>;
  /** Whether the cluster has said something new of its git server, which `git` then goes by. */
  hasGitChanged: () => Promise<boolean>;
}

export async function targetOf(job: Job, { environment }: StatusOptions): Promise<Target> {
  if (environment !== undefined) checkEnvironmentName(environment);
  const found = await findCluster(job);
  const colleague = found.card?.context;
  const held = colleague?.name;
  if (held && held !== (environment ?? held)) {
    throw new PcloudError(
      'forbidden',
      `this kubeconfig holds the environment "${held}", not "${environment}"`,
      'Leave out --env.',
    );
  }
  const { kube, marker } = found;
  return { kube, marker, colleague, environment: environment ?? held, ...wayToGit(job, found) };
}

function wayToGit(job: Job, first: FoundCluster): Pick<Target, 'git' | 'hasGitChanged'> {
  let found = first;
  let connecting: Promise<SshConnection> | undefined;
  async function connect(): Promise<SshConnection> {
    const { gitConnection, gitLoginAt } = await import('../git-login.ts');
    return gitConnection(job, found.kube, await gitLoginAt(job, found));
  }
  return {
    git: () => (connecting ??= connect()),
    async hasGitChanged() {
      const now = await identifyCluster(job, found.kube);
      if (isDeepStrictEqual(now.marker, found.marker)) return false;
      [found, connecting] = [now, undefined];
      return true;
    },
  };
}
