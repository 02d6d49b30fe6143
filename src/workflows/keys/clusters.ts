import { messageOf, PcloudError } from '../../model/errors.ts';
import { memberNames, readMember, refuseIfLeaving } from '../../plan/fleet/records.ts';
import { requireMarker } from '../cluster-marker.ts';
import { Fleet } from '../fleet/fleet.ts';
import { memberJob } from '../fleet/target.ts';
import { openSession, Session } from '../session.ts';
import { followHostKey } from './pinned-host-key.ts';

/** The cluster that has the git server and, once reached, the members of its fleet. */
export class Clusters {
  members: Session[] = [];

  constructor(public fleet: Fleet) {}

  get hub(): Session {
    return this.fleet.hub;
  }

  /** The members that have a platform repo, and so keys. */
  async memberNames(): Promise<string[]> {
    const names = await memberNames(await this.fleet.read());
    const platforms = await Promise.all(names.map((name) => this.fleet.platformOf(name)));
    return names.filter((_, index) => platforms[index]);
  }

  async reachMember(name: string): Promise<Session> {
    const draft = await this.fleet.read();
    const record = await readMember(draft, name);
    refuseIfLeaving(record);
    return openSession(await memberJob(this.hub.job, this.fleet, draft, record));
  }

  /** One member's failure stops no other. The error lists them all, under `cause`. */
  async onEachMember<T>(
    { cause, hint }: { cause: string; hint: string },
    work: (name: string) => Promise<T>,
  ): Promise<T[]> {
    const names = await this.memberNames();
    const attempts = await Promise.allSettled(names.map(work));
    this.hub.job.signal.throwIfAborted();
    const failures = attempts.flatMap((attempt, index) =>
      attempt.status === 'rejected' ? [`${names[index]}: ${messageOf(attempt.reason)}`] : [],
    );
    if (failures.length > 0) throw new PcloudError('unreachable', [cause, ...failures].join('\n'), hint);
    return attempts.flatMap((attempt) => (attempt.status === 'fulfilled' ? [attempt.value] : []));
  }

  /** Opens a new git connection, for another operator key or for what the cluster now says of the host key. */
  async reconnect(identity = this.hub.connection.identity): Promise<void> {
    const { job, kube, keyring } = this.hub;
    const hub = new Session(job, kube, await followHostKey(keyring, await requireMarker(kube)), identity);
    this.fleet = new Fleet(hub);
    this.members = this.members.map(
      (old) =>
        new Session({ ...old.job, member: { ...old.job.member!, hub } }, old.kube, old.marker, identity),
    );
  }
}
