import { hasCode, messageOf, PcloudError } from '../../model/errors.ts';
import { appUnit } from '../../model/flux-objects.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { StepEvent } from '../../steps/step.ts';
import { stepFor } from '../action-steps.ts';
import { openAppSession } from '../apps/open-apps.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import type { Session } from '../session.ts';
import { planApply, type Application } from './plan-apply.ts';
import type { Wish } from './wish.ts';

export interface Applied extends Application {
  /** The apps that did not start, and the one error that names all that went wrong. */
  failure?: { apps: string[]; error: PcloudError };
}

export async function applyFile(job: Job, wish: Wish): Promise<Outcome<Applied>> {
  const session = await openAppSession(job, wish.file.name);
  const outcome = await carryOut(session, () => planApply(session, wish));
  if (job.dryRun || !job.wait) return outcome;
  return { ...outcome, result: { ...outcome.result, failure: await awaitEach(session, outcome.result) } };
}

/** Each wait runs to its own end, so that a broken app hides the state of no other. */
async function awaitEach(session: Session, { name, apps, waits }: Application): Promise<Applied['failure']> {
  const { signal, onStep } = session.job;
  const steps = waits.map((wait) => stepFor(session, wait));
  onStep({ type: 'planned', titles: steps.map(({ title }) => title) });
  const options = { signal, onStep: (event: StepEvent) => event.type === 'planned' || onStep(event) };
  const ends = await Promise.allSettled(steps.map((step) => runSteps([step], options)));
  const failures = ends.flatMap((end, index) =>
    end.status === 'rejected'
      ? [{ wait: waits[index]!, title: steps[index]!.title, error: end.reason as unknown }]
      : [],
  );
  if (failures.length === 0) return undefined;
  if (hasCode(signal.reason, 'cancelled')) throw signal.reason;

  const causes = failures.map(({ title, error }) => `${title}: ${messageOf(error)}`);
  const hints = new Set(failures.flatMap(({ error }) => (error instanceof PcloudError ? error.hint : [])));
  const units = failures.flatMap(({ wait }) => (wait.type === 'wait' ? wait.unit.name : []));
  const summary = `the file is in git, but ${failures.length} of ${waits.length} apps did not get there`;
  return {
    apps: apps.map((app) => app.name).filter((app) => units.includes(appUnit(name, app).name)),
    error: new PcloudError('unhealthy', [summary, ...causes].join('\n'), [...hints].join('\n')),
  };
}
