import { checkValues } from '../../formats/values.ts';
import type { Source } from '../../flux/objects.ts';
import { kinds } from '../../kube/kinds.ts';
import { isTrue } from '../../kube/objects.ts';
import { memberSchema } from '../../model/fleet-file.ts';
import { infrastructureSource, platformRoot } from '../../model/flux-objects.ts';
import { checkName } from '../../model/names.ts';
import { readMember, refuseIfLeaving } from '../../plan/fleet/records.ts';
import { planRelink } from '../../plan/fleet/relink.ts';
import { deployKeyFile } from '../../plan/secret-manifests.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { Step } from '../../steps/step.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import { patchMarker } from '../cluster-marker.ts';
import type { Job } from '../job.ts';
import { awaitKeysLive, fetchEverySource } from '../keys/flux-proof.ts';
import { openPlatform } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';
import { openFleet } from './fleet.ts';
import { memberJob } from './target.ts';

/** The result is the address: the one given, or else the first cluster's own. */
export async function relinkMember(job: Job, name: string, given?: string): Promise<Outcome<string>> {
  checkName('cluster', name);
  if (given !== undefined) checkValues({ name, gitAddress: given }, memberSchema, '--git-address');
  const fleet = await openFleet(job);
  const draft = await fleet.read();
  const record = await readMember(draft, name);
  refuseIfLeaving(record);
  const address = given ?? fleet.hub.marker.gitAddress;
  const session = await openSession(await memberJob(job, fleet, draft, record));
  const outcome = await carryOut(session, async () => {
    const [platform, isLive] = await Promise.all([openPlatform(session), fetchesFrom(session, address)]);
    return { plan: await planRelink(platform, address, isLive), result: address };
  });
  if (job.dryRun) return outcome;
  const finish: Step = {
    title: 'Fetch every repo from there',
    async run(context) {
      await context.effect('mark the cluster', () => patchMarker(session.kube, { gitAddress: address }));
      const platform = await openPlatform(session);
      await awaitKeysLive(session, platform, deployKeyFile, context);
      await fetchEverySource(session, platform, context);
    },
  };
  await runSteps([finish], job);
  return outcome;
}

async function fetchesFrom({ kube }: Session, address: string): Promise<boolean> {
  const sources = await Promise.all(
    [platformRoot, infrastructureSource].map((name) =>
      kube.get<Source & { spec: { url: string } }>({ ...kinds.GitRepository, ...name }),
    ),
  );
  return sources.every(
    (source) => source && isTrue(source, 'Ready') && new URL(source.spec.url).host === address,
  );
}
