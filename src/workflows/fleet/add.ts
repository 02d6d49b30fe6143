import { stripVTControlCharacters } from 'node:util';
import { loadClusterAccess } from '../../kube/kubeconfig.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import type { MemberWish } from '../../model/fleet-file.ts';
import { inNaturalOrder, type MemberRecord } from '../../model/fleet.ts';
import { checkMembers, nameTaken, register } from '../../plan/fleet/register.ts';
import { Queue } from '../../soft-serve/queue.ts';
import type { StepEvent } from '../../steps/step.ts';
import type { Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import { openFleet, type Fleet } from './fleet.ts';
import { runInBatches, type Pace, type Task } from './schedule.ts';
import { setUpMember } from './set-up.ts';

export interface Added {
  name: string;
  /** Set if its last attempt failed. */
  error?: unknown;
}

export async function addMembers(job: Job, wishes: MemberWish[], pace: Pace): Promise<Outcome<Added[]>> {
  checkMembers(wishes);
  const fleet = await openFleet(job);
  const { cluster: hub } = await openPlatform(fleet.hub);
  const members = inNaturalOrder(wishes);
  const subject = members.length === 1 ? members[0]!.name : `${members.length} members`;
  const registered = await fleet.change(`Register ${subject}`, async (draft) => {
    const unfinished: MemberWish[] = [];
    for (const wish of members) {
      if (wish.name === hub.name) throw nameTaken(wish.name, 'is its first one');
      const record = await register(draft, wish);
      if (record.kind === 'imported') await checkContext(fleet, record, wish);
      if (record.setUp.state !== 'ready') unfinished.push(wish);
    }
    return unfinished;
  });
  const { result: unfinished } = registered;
  const changed = registered.changed || unfinished.length > 0;
  if (job.dryRun) {
    const steps = unfinished.map(
      ({ name }, index) => `# Set up ${name}, in batch ${Math.floor(index / pace.batchSize) + 1}\n`,
    );
    return { result: [], changed, preview: registered.preview + steps.join('') };
  }

  const shared = withOnePromptAtATime(job);
  const tasks = unfinished.map((wish): Task => ({
    name: wish.name,
    timeoutMs: wish.timeoutMs,
    attempt: (signal) => asMember(shared, wish.name, signal, (own) => setUpMember(own, fleet, hub, wish)),
    async onFailure({ error, failures, retryAt }) {
      const lastError = stripVTControlCharacters(messageOf(error))
        .replace(/[^\P{Cc}\n]/gu, ' ')
        .slice(0, 2_000);
      if (retryAt) job.note(`${wish.name}: NodeProvisionBackoff after attempt ${failures}: ${lastError}`);
      const setUp = { state: 'failed', failures, lastError, retryAt: retryAt?.toISOString() } as const;
      await fleet.update(wish.name, `Record that the set-up of ${wish.name} failed`, { setUp });
    },
  }));
  const errors = await runInBatches(tasks, pace, job.signal);
  return { result: members.map(({ name }) => ({ name, error: errors.get(name) })), changed };
}

/** Another operator need not have the context of a member that is ready. */
async function checkContext(
  { hub }: Fleet,
  { setUp, apiUrl }: MemberRecord,
  wish: MemberWish,
): Promise<void> {
  const access = loadClusterAccess(wish);
  const server = (setUp.state === 'ready' ? await access.catch(() => undefined) : await access)?.cluster
    .server;
  if (server === hub.kube.server) {
    throw new PcloudError(
      'invalid-input',
      `the context "${wish.context}" of ${wish.name} leads to the first cluster itself`,
      '--context chooses the first cluster, and --from-context the one to import.',
    );
  }
  if (setUp.state === 'ready' && server && apiUrl && new URL(server).host !== new URL(apiUrl).host)
    throw nameTaken(wish.name, `is at ${apiUrl}`);
}

function withOnePromptAtATime(job: Job): Job {
  const prompts = new Queue();
  const { ask, confirm } = job;
  return {
    ...job,
    ask: ask && ((question, how) => prompts.run(() => ask(question, how))),
    confirm: (confirmation) => prompts.run(() => confirm(confirmation)),
  };
}

/** An attempt speaks under the member's name, and lets go of its lock and its connections when it ends. */
async function asMember(
  job: Job,
  name: string,
  signal: AbortSignal,
  work: (job: Job) => Promise<void>,
): Promise<void> {
  const cleanUps: (() => unknown)[] = [];
  const named = (text: string): string => `${name}: ${text}`;
  // A new plan would clear the other members' lines from the screen.
  const onStep = (event: StepEvent): void =>
    event.type === 'planned' ? undefined : job.onStep({ ...event, title: named(event.title) });
  try {
    await work({
      ...job,
      signal,
      onStep,
      note: (text) => job.note(named(text)),
      confirm: (confirmation) => job.confirm({ ...confirmation, question: named(confirmation.question) }),
      defer: (cleanUp) => cleanUps.unshift(cleanUp),
    });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
