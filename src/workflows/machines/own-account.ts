import { wayToCluster } from '../../kube/shared-access.ts';
import { saveContext } from '../../kube/write-kubeconfig.ts';
import { operatorWith } from '../../plan/keys/operators.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { StepContext } from '../../steps/step.ts';
import { reachCluster } from '../connect.ts';
import { closeAccount, isAccountInUse, openAccount } from '../keys/accounts.ts';
import { openPlatform } from '../open-repos.ts';
import { firstOperatorName } from '../operator.ts';
import type { Session } from '../session.ts';

/**
 * The context was issued before git could say who is running, and so under this machine's login name. If
 * `access.yaml` knows them by another, it gets that account, or `keys remove` would leave it working.
 */
export async function useOwnAccount(session: Session): Promise<void> {
  const { job, kube, connection } = session;
  const { access } = await openPlatform(session);
  const own = operatorWith(access, connection.identity.publicKey)?.name;
  const assumed = firstOperatorName();
  if (!own || own === assumed || job.dryRun || !(await isAccountInUse(kube, assumed))) return;

  const run = async (context: StepContext): Promise<void> => {
    const token = await openAccount(kube, own, context);
    const renewed = { ...(await wayToCluster(job)), name: kube.context, route: kube.route, token };
    await context.effect('save the context', () => saveContext(job, renewed));
    if (!access.operators.some(({ name }) => name === assumed))
      await closeAccount(await reachCluster(job), assumed, context);
  };
  await runSteps([{ title: `Give your context the account of the operator ${own}`, run }], job);
}
