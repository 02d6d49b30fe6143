import { longhorn, metallb, softServe } from '../../plan/platform/components.ts';
import { fluxSecrets, hostKeySecret, planPlatformRepo } from '../../plan/platform/first-commit.ts';
import { platformOf } from '../../plan/platform/state.ts';
import type { Step } from '../../steps/step.ts';
import { carryOutInStep } from '../carry-out.ts';
import { writeMarker } from '../cluster-marker.ts';
import { fetchIfPresent, platformView } from '../open-repos.ts';
import { fluxStep, gitServerStep, handOverStep, loadBalancerStep, storageStep } from './component-steps.ts';
import { startEarlyPulls } from './early-pulls.ts';
import type { Installation } from './prepare.ts';

/** From an empty cluster to one that Flux runs. The last step is the hand-over. */
export function installSteps(installation: Installation): Step[] {
  const { session, platform, parts, charts } = installation;
  const { kube, observer } = session;
  const site = { observer, platform, charts };
  const { settings } = platform.cluster;

  const keys: Step = {
    title: 'Save the keys',
    async run({ effect }) {
      await effect('save the keys', installation.saveKeys);
      await effect('mark the cluster', () => writeMarker(kube, session.marker));
    },
  };
  const pulls: Step = {
    title: 'Start pulling images',
    needs: [keys],
    run: (context) => startEarlyPulls(installation, context),
  };
  const loadBalancer = loadBalancerStep(site, [keys]);
  const storage = storageStep(site, [keys]);
  const flux = fluxStep(site, parts.flux, [keys]);
  const gitServer = gitServerStep(site, hostKeySecret(parts.keys), [keys, loadBalancer, storage]);
  const repo: Step = {
    title: `Write the repo ${settings.repo}`,
    needs: [keys, gitServer],
    run: (context) =>
      carryOutInStep(session, context, async () => {
        const view = await platformView(session, await fetchIfPresent(session, settings.repo));
        return planPlatformRepo(
          platformOf(view, platform.cluster, platform.access, platform.templates),
          parts,
        );
      }),
  };
  const secrets = Object.values(fluxSecrets(parts.keys, platform));
  const handOver = handOverStep(site, secrets, [repo, flux, loadBalancer, storage]);
  return [
    keys,
    pulls,
    ...(metallb.wanted(settings) ? [loadBalancer] : []),
    ...(longhorn.wanted(settings) ? [storage] : []),
    flux,
    ...(softServe.wanted(settings) ? [gitServer] : []),
    repo,
    handOver,
  ];
}
