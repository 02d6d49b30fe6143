import type { Settings } from '../../model/settings.ts';
import { awaitPlatformRoot } from '../../plan/environments/unit.ts';
import { wantedComponents } from '../../plan/platform/components.ts';
import {
  awaitInfrastructure,
  isAdopting,
  plainUnits,
  writeInfrastructure,
} from '../../plan/platform/infrastructure.ts';
import type { Step } from '../../steps/step.ts';
import { stepFor } from '../action-steps.ts';
import { carryOutInStep } from '../carry-out.ts';
import { openPlatform } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** From the hand-over until every part of the platform is healthy under Flux. */
export function settleSteps(
  session: Session,
  settings: Settings,
  after: Step[],
  onCommit: () => void,
): Step[] {
  const { repo } = settings;
  const root = stepFor(session, awaitPlatformRoot(repo), after);
  const components = wantedComponents(settings);
  const releases = new Map(
    components.map((component) => [
      component,
      stepFor(session, awaitInfrastructure(repo, component), [root]),
    ]),
  );
  const others = [{ name: 'flux', title: 'Flux', after: undefined }, ...plainUnits(settings)].map((unit) =>
    stepFor(session, awaitInfrastructure(repo, unit), [unit.after ? releases.get(unit.after)! : root]),
  );
  const adopted = components.filter((component) => component.beforeFlux);
  const finishAdoption: Step = {
    title: 'Finish the adoption',
    needs: adopted.map((component) => releases.get(component)!),
    async run(context) {
      await context.effect('forget the platform keys', () => session.keyring.forget('platform'));
      const changed = await carryOutInStep(session, context, async () => {
        const platform = await openPlatform(session);
        if (!(await isAdopting(platform))) return [];
        await writeInfrastructure(platform);
        return [
          ...platform.draft.commit('Turn on upgrade hooks, now that Flux has adopted the releases'),
          [awaitPlatformRoot(repo), ...adopted.map((component) => awaitInfrastructure(repo, component))],
        ];
      });
      if (changed) onCommit();
    },
  };
  return [root, ...releases.values(), ...others, finishAdoption];
}
