import type { ClusterRecord } from '../../model/records.ts';
import { awaitPlatformRoot } from '../../plan/environments/unit.ts';
import { componentsOf } from '../../plan/platform/components.ts';
import { awaitInfrastructure, isAdopting, writeInfrastructure } from '../../plan/platform/infrastructure.ts';
import { platformUnits, type PlatformUnit } from '../../plan/platform/waits.ts';
import type { Step } from '../../steps/step.ts';
import { stepFor } from '../action-steps.ts';
import { carryOutInStep } from '../carry-out.ts';
import { openPlatform } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** From the hand-over until every part of the platform is healthy under Flux. */
export function settleSteps(
  session: Session,
  cluster: ClusterRecord,
  after: Step[],
  onCommit: () => void,
): Step[] {
  const { repo } = cluster.settings;
  const root = stepFor(session, awaitPlatformRoot(repo), after);
  const waits = new Map<PlatformUnit, Step>();
  for (const unit of platformUnits(cluster)) {
    waits.set(
      unit,
      stepFor(session, awaitInfrastructure(repo, unit), [unit.after ? waits.get(unit.after)! : root]),
    );
  }
  const adopted = componentsOf(cluster).filter((component) => component.beforeFlux);
  const finishAdoption: Step = {
    title: 'Finish the adoption',
    needs: adopted.map((component) => waits.get(component)!),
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
  return [root, ...waits.values(), finishAdoption];
}
