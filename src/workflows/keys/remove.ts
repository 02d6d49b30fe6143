import { PcloudError } from '../../model/errors.ts';
import type { ServerEffect } from '../../model/git-server.ts';
import { gitUser } from '../../model/names.ts';
import type { AccessRecord } from '../../model/records.ts';
import { environmentNames } from '../../plan/environments/records.ts';
import { exposureTo, type Exposure } from '../../plan/keys/exposure.ts';
import { sshKeysOf, withoutOperator } from '../../plan/keys/operators.ts';
import type { Platform } from '../../plan/platform/state.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import type { Outcome } from '../carry-out.ts';
import { renewCredential } from '../fleet/credential.ts';
import { openFleet } from '../fleet/fleet.ts';
import type { Job } from '../job.ts';
import { openPlatform } from '../open-repos.ts';
import type { Session } from '../session.ts';
import { accountHolders, closeAccount, isAccountInUse } from './accounts.ts';
import { changeReaders } from './change-readers.ts';
import { Clusters } from './clusters.ts';
import { adminKeysEffect, adminUser, applyOnServer, serverUsers, unrecordedUsers } from './git-users.ts';
import { accessHistory } from './history.ts';
import { LeftFiles, lockKeys, operatorInUse, runInOrder } from './key-job.ts';
import { closeSideDoor } from './side-door.ts';
import { ageKeySteps, stagedAgeKeys } from './rotate-age.ts';
import { deployKeySteps, revokeOtherDeployKeys } from './rotate-deploy.ts';

export interface RemovedOperator {
  /** Of the first cluster, after the removal. */
  exposure: Exposure;
  environments: string[];
  members: string[];
  /** Git users with a key or a right that no `access.yaml` gives them. */
  unrecordedUsers: string[];
  leftFiles: string[];
}

const stillOpen = {
  cause: 'the operator is out of the first cluster and of git, but may still get into these members',
  hint: 'Run the same command again once they answer.',
};

/** Shuts the operator out first, so that nothing that is broken or out of reach can delay that. */
export async function removeOperator(
  job: Job,
  name: string,
  { rotate }: { rotate: boolean },
): Promise<Outcome<RemovedOperator>> {
  const clusters = new Clusters(await openFleet(job));
  const { hub } = clusters;
  const signal = await lockKeys(hub);
  const platform = await openPlatform(hub);
  const [history, members] = await Promise.all([accessHistory(hub, platform), clusters.memberNames()]);
  await checkRemovable(hub, name, history);

  const left = new LeftFiles();
  const message = `Remove the operator ${name}`;
  const steps: Step[] = [
    {
      title: `Revoke the SSH key and the kubeconfig of ${name}`,
      run: (context) => shutOut(hub, name, history, context),
    },
    {
      title: `Encrypt the secrets without ${name}`,
      run: (context) =>
        changeReaders(
          clusters,
          { message, change: (readers) => withoutOperator(readers, name), left },
          context,
        ),
    },
  ];
  // A member that is down does not hold up the first cluster's keys, nor a broken unit there the members' tokens.
  let missed: Error | undefined;
  if (members.length > 0) {
    steps.push({
      title: `Revoke the tokens that ${name} has for the fleet's members`,
      run: (context) =>
        clusters
          .onEachMember(stillOpen, (member) => shutOutOfMember(clusters, member, name, context))
          .catch((error: Error) => (missed = error)),
    });
  }
  if (rotate) {
    const title = `Replace the age keys and deploy keys that ${name} could read`;
    steps.push({ title, run: (context) => replaceKnownKeys(hub, name, left, context) });
  }
  if (rotate && members.length > 0) {
    steps.push({
      title: "Replace the members' age keys and deploy keys",
      run: (context) =>
        clusters.onEachMember(stillOpen, async (member) =>
          replaceKnownKeys(await clusters.reachMember(member), name, left, context),
        ),
    });
  }
  const preview = await runInOrder(hub, steps, signal, { question: `Remove the operator ${name}?` });
  if (missed) throw missed;

  const after = await openPlatform(hub);
  const others = await Promise.all(members.map((member) => clusters.fleet.platformOf(member)));
  const records = [after, ...others].flatMap((each) => each?.access ?? []);
  const result = {
    exposure: await exposureIn(hub, after, name),
    environments: await environmentNames(after),
    members,
    unrecordedUsers: unrecordedUsers(await serverUsers(hub), records),
    leftFiles: [...left.lines],
  };
  return { result, changed: true, preview };
}

async function checkRemovable(hub: Session, name: string, history: AccessRecord[]): Promise<void> {
  const access = history[0]!;
  const isKnown = history.some(({ operators }) => operators.some((operator) => operator.name === name));
  if (!isKnown && !(await accountHolders(hub.kube)).includes(name)) {
    const names = access.operators.map((operator) => operator.name).join(', ');
    throw new PcloudError(
      'not-found',
      `there is no operator "${name}"; the cluster has ${names}`,
      'Check the name.',
    );
  }
  const inUse =
    operatorInUse(hub, access).name === name
      ? 'SSH key'
      : (await isAccountInUse(hub.kube, name)) && 'kubeconfig';
  if (inUse) {
    throw new PcloudError(
      'refused',
      access.operators.length === 1 && inUse === 'SSH key'
        ? `${name} is the only operator`
        : `this command runs with the ${inUse} of ${name}`,
      'Run it as another operator, which proves that one can get in. `pcloud keys add` and `pcloud connect` set one up.',
    );
  }
}

async function shutOut(
  hub: Session,
  name: string,
  history: AccessRecord[],
  context: StepContext,
): Promise<void> {
  await closeAccount(hub.kube, name, context);
  await applyOnServer(hub, [adminKeysEffect(withoutOperator(history[0]!, name))], context);
  await closeSideDoor(hub, context);
  // An admin can move a key to any git user.
  const theirs = history.flatMap(({ operators }) =>
    operators.filter((each) => each.name === name).flatMap(sshKeysOf),
  );
  const effects = (await serverUsers(hub))
    .filter((user) => user.name !== adminUser && user.publicKeys.some((key) => theirs.includes(key)))
    .map(({ name: user, publicKeys }): ServerEffect => ({
      type: 'user',
      user,
      publicKeys: publicKeys.filter((key) => !theirs.includes(key)),
    }));
  await applyOnServer(hub, effects, context);
}

async function shutOutOfMember(
  clusters: Clusters,
  member: string,
  name: string,
  context: StepContext,
): Promise<void> {
  const { job, kube } = await clusters.reachMember(member);
  // Whoever put k3s on a member has an account of their own there.
  await closeAccount(kube, name, context);
  await renewCredential(clusters.fleet, member, job, kube, context);
}

/** With Flux's two keys, which any clone of theirs yields, they could go on reading every commit and secret. */
async function replaceKnownKeys(
  session: Session,
  name: string,
  left: LeftFiles,
  context: StepContext,
): Promise<void> {
  const { ageKeys, deployKeys } = await exposureIn(session, await openPlatform(session), name);
  const needsAgeKeys = ageKeys || (await stagedAgeKeys(session)).length > 0;
  const steps = [
    ...(needsAgeKeys ? ageKeySteps(() => session, left) : []),
    ...(deployKeys ? deployKeySteps(() => session) : []),
  ];
  for (const step of steps) {
    context.onStatus(step.title);
    await step.run(context);
  }
  if (!deployKeys) await revokeOtherDeployKeys(session, context);
}

async function exposureIn(session: Session, platform: Platform, name: string): Promise<Exposure> {
  return exposureTo(name, await accessHistory(session, platform), gitUser(platform.cluster.name, 'flux'));
}
