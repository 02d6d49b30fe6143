import { PcloudError } from '../../model/errors.ts';
import type { MemberRecord } from '../../model/fleet.ts';
import { fleetRepo, memberRepo } from '../../model/names.ts';
import { Draft } from '../../plan/draft.ts';
import { readMember, writeMember } from '../../plan/fleet/records.ts';
import type { Plan } from '../../plan/plan.ts';
import { readPlatform, type Platform } from '../../plan/platform/state.ts';
import { writeSopsRules } from '../../plan/repo-basics.ts';
import { Queue } from '../../soft-serve/queue.ts';
import { templates } from '../../store/templates.ts';
import { needsOperator } from '../access/colleague.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { fetchIfPresent, openPlatform, platformView } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';

/**
 * The records of the members, in a repo of their own on the first cluster's git server. So no Flux can read
 * their credentials, and neither a rollback nor the history of the first cluster holds them.
 */
export class Fleet {
  readonly repo: string;
  // Members that are set up side by side would otherwise race for every commit.
  readonly #commits = new Queue();

  constructor(readonly hub: Session) {
    this.repo = fleetRepo(hub.marker.repo);
  }

  /** Without `recipients`, only for reading. */
  async read(recipients: string[] = []): Promise<Draft> {
    const view = await platformView(this.hub, await fetchIfPresent(this.hub, this.repo));
    return new Draft({ ...view, name: this.repo, recipients });
  }

  change<Result>(message: string, edit: (draft: Draft) => Promise<Result>): Promise<Outcome<Result>> {
    const { hub, repo } = this;
    const planner = async (): Promise<{ plan: Plan; result: Result }> => {
      const { access } = await openPlatform(hub);
      const operators = access.operators.map(({ ageRecipient }) => ageRecipient);
      const draft = await this.read([access.recoveryRecipient, ...operators]);
      const result = await edit(draft);
      const exists = draft.repo.files.head !== undefined;
      if (!exists && draft.commit(message).length === 0) return { plan: [], result };
      await writeSopsRules(draft, templates);
      const create: Plan = [
        { type: 'server', title: `Create the repo ${repo}`, effects: [{ type: 'private-repo', repo }] },
      ];
      return { plan: [...(exists ? [] : create), ...draft.commit(message)], result };
    };
    return this.#commits.run(() => carryOut(hub, planner, { signal: hub.job.signal, onStep: () => {} }));
  }

  update(
    name: string,
    message: string,
    fields: Partial<MemberRecord> | ((present: MemberRecord) => Partial<MemberRecord>),
  ): Promise<Outcome<MemberRecord>> {
    return this.change(message, async (draft) => {
      const present = await readMember(draft, name);
      const record = { ...present, ...(typeof fields === 'function' ? fields(present) : fields) };
      await writeMember(draft, record);
      return record;
    });
  }

  repoOf(member: string): string {
    return memberRepo(this.hub.marker.repo, member);
  }

  /** A member's platform repo, which takes no contact with the member. Undefined until it has been written. */
  async platformOf(member: string): Promise<Platform | undefined> {
    const name = this.repoOf(member);
    const files = await fetchIfPresent(this.hub, name);
    if (files.head === undefined) return undefined;
    return readPlatform({ ...(await platformView(this.hub, files)), name }, templates);
  }
}

export async function openFleet(job: Job): Promise<Fleet> {
  const hub = job.member?.hub ?? (await openSession(job));
  if (hub.colleague) throw needsOperator('work with a fleet');
  if (hub.marker.hub === undefined) return new Fleet(hub);
  throw new PcloudError(
    'refused',
    `the context "${hub.kube.context}" leads to a member of a fleet, and not to its first cluster`,
    'Choose the first cluster with --context.',
  );
}
