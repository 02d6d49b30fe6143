import { Examiner } from '../../health/examiner.ts';
import type { Source } from '../../flux/objects.ts';
import { Observer } from '../../health/observer.ts';
import { kinds } from '../../kube/kinds.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { environmentUnit, platformRoot } from '../../model/flux-objects.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { Sighting } from '../../plan/fleet/member-state.ts';
import { reachCluster } from '../connect.ts';
import type { Job } from '../job.ts';

const judgingMs = 15_000;

/** How a member's platform is doing. One that does not answer within `patienceMs` counts as unreachable. */
export async function lookAt(job: Job, patienceMs: number): Promise<Sighting & { kubernetes?: string }> {
  const ended = new AbortController();
  const giveUpAfter = (ms: number): NodeJS.Timeout =>
    setTimeout(() => ended.abort(new PcloudError('timeout', `no answer within ${ms / 1000}s`, '')), ms);
  const signal = AbortSignal.any([job.signal, ended.signal]);
  let deadline = giveUpAfter(patienceMs);
  try {
    const kube = await reachCluster({ ...job, signal });
    const [{ gitVersion }, units, source] = await Promise.all([
      kube.version(),
      kube.list(kinds.Kustomization, { namespace: fluxNamespace }),
      kube.get<Source>({ ...kinds.GitRepository, ...platformRoot }),
    ]);
    clearTimeout(deadline);
    deadline = giveUpAfter(judgingMs);
    const names = new Set([platformRoot.name, ...units.map(({ metadata }) => metadata.name)]);
    const observer = new Observer(kube, signal);
    const examiner = new Examiner(observer, kube);
    const phases = await Promise.all(
      [...names]
        .filter((name) => !name.startsWith(environmentUnit('').name))
        .map((name) => examiner.healthOf({ name, namespace: fluxNamespace })),
    ).finally(() => observer.close());
    const worst =
      phases.find(({ phase }) => phase === 'Unavailable') ?? phases.find(({ phase }) => phase !== 'Ready');
    const fetchError = source?.status?.conditions?.find(({ type }) => type === 'FetchFailed')?.message;
    return { phase: worst?.phase ?? 'Ready', reason: worst?.reason, fetchError, kubernetes: gitVersion };
  } catch (error) {
    job.signal.throwIfAborted();
    return { phase: 'Unavailable', reason: messageOf(ended.signal.reason ?? error), unreachable: true };
  } finally {
    clearTimeout(deadline);
    ended.abort();
  }
}
