import { PcloudError } from '../../model/errors.ts';
import { isServer } from '../../model/host-facts.ts';
import type { Host, Member } from '../../model/machines.ts';
import { hostProblems } from '../../plan/machines/check-hosts.ts';
import { checkSpec } from '../../plan/machines/check-spec.ts';
import { choosePool, withHosts, type PoolChoice } from '../../plan/machines/new-hosts.ts';
import { mapHosts } from '../../plan/machines/record.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { clusterOnHosts, joinProblems, noteFirewalls } from './cluster-on-hosts.ts';
import { updateRoute } from './context.ts';
import { openMachines, type Login } from './open-machines.ts';
import { planRecordChange } from './record.ts';
import { Releases } from './releases.ts';
import { setUpHosts } from './set-up.ts';
import { refuseIfAny, surveyHosts } from './survey.ts';

export interface Addition {
  hosts: Host[];
  pool: PoolChoice;
  login: Login;
  filesDir?: string;
}

/** Joins hosts through any server that answers. Returns the names of their nodes. */
export async function addNodes(
  outer: Job,
  { hosts, login, filesDir, ...wish }: Addition,
): Promise<Outcome<string[]>> {
  const { job, session, cluster, strangerProblems, spec: recorded } = await openMachines(outer, login);
  const pool = choosePool(recorded, wish.pool, hosts);
  const given = ({ host, port }: Host): Host | undefined =>
    hosts.find((each) => each.host === host && (each.port ?? port) === port);
  const isNew = ({ host }: Member): boolean => given(host) !== undefined;
  const everyone = withHosts(
    recorded,
    pool,
    hosts.map((host) => ({ ...login, ...host })),
  );
  const spec = mapHosts(everyone, (host, { role }) => (role === 'server' || given(host) ? host : []));
  checkSpec(spec);

  const survey = await surveyHosts(job, spec, { storageDir: cluster.settings.storageDir, mayBoot: isNew });
  // A reinstalled server is left for its own `node add`, and a stopped one as it is.
  const targets = survey.targets.filter(
    (target) => isNew(target) || (target.facts.k3s.running && strangerProblems([target]).length === 0),
  );
  const held = await clusterOnHosts(targets, job.signal);
  refuseIfAny(
    survey.failures.filter(({ member }) => isNew(member) || !held?.nodes),
    [
      ...strangerProblems(targets),
      ...hostProblems(targets, false),
      ...(held?.nodes ? joinProblems(targets, held.nodes) : []),
    ],
  );
  if (!held?.nodes || !held.version)
    throw new PcloudError(
      'unreachable',
      'k3s answers on none of the servers on record',
      'Start it with `pcloud cluster up -f FILE`.',
    );
  noteFirewalls(job, targets);

  const { contact, version, nodes } = held;
  const outcome = await setUpHosts(job, {
    spec,
    targets,
    contact,
    version,
    nodes,
    releases: new Releases({ ...spec.k3s, filesDir }),
    apiName: spec.apiName,
    needsLonghorn: !cluster.settings.existing?.storageClass,
    lacksCredential: false,
    connect: () => Promise.resolve(session.kube),
  });
  const added = targets.filter(isNew);
  const names = added.map(({ name }) => name);
  if (!job.dryRun)
    await updateRoute(job, spec, (known) => [
      ...new Set([...known, ...added.filter(isServer).map(({ address }) => address)]),
    ]);
  const entries = added.map(({ host, name }) => ({ ...given(host)!, name }));
  const record = await carryOut(session, async () => ({
    result: names,
    plan: await planRecordChange(session, `Add ${names.join(', ')} to the machines`, (record) => ({
      ...withHosts(record, pool, entries),
      ...(record.k3s?.version === version && { k3s: outcome.result.k3s }),
    })),
  }));
  return {
    ...record,
    changed: outcome.changed || record.changed,
    preview: job.dryRun ? `${outcome.preview}${record.preview}` : undefined,
  };
}
