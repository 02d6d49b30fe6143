import { Observer } from '../../health/observer.ts';
import type { Kube } from '../../kube/kube.ts';
import type { Teardown } from '../../model/teardown.ts';
import type { Found } from '../../plan/destroy/ownership.ts';
import { sortObjects, type Removal, type Scope } from '../../plan/destroy/removal.ts';
import { longhorn } from '../../plan/platform/components.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import { patchMarker } from '../cluster-marker.ts';
import { openFleet } from '../fleet/fleet.ts';
import { endGitAccess, reposOf } from '../fleet/revoke.ts';
import type { Job } from '../job.ts';
import { inOrder } from '../machines/step-lists.ts';
import { readEverything } from './inventory.ts';
import { removeLastTraces } from './last-traces.ts';
import { deleteVolumes, uninstallLonghorn } from './storage.ts';
import { sweep, unlinkFlux } from './sweep.ts';

/** Flux goes first and uninstalls nothing: so nothing is put back, and a broken Flux or git is no obstacle. */
export function removalSteps(job: Job, kube: Kube, teardown: Teardown, surveyed: Found[]): Step[] {
  const deleteData = teardown.state === 'deleting';
  const scope: Scope = { ...teardown, deleteData };
  const observer = new Observer(kube, job.signal);
  job.defer(() => observer.close());
  let objects = surveyed;
  let sorted = sortObjects(objects, scope);

  async function lookAgain(): Promise<void> {
    objects = await readEverything(kube);
    sorted = sortObjects(objects, scope);
  }
  const remove = (group: keyof Removal, context: StepContext): Promise<void> =>
    sweep(observer, sorted.removal[group], objects, context);
  const unlink = (context: StepContext): Promise<void> =>
    unlinkFlux(kube, sorted.removal.fluxObjects, sorted.strayFluxObjects, context);

  return inOrder([
    {
      title: 'Stop Flux',
      async run(context) {
        await context.effect('record the teardown', () =>
          patchMarker(kube, { teardown: JSON.stringify(teardown) }),
        );
        // A run that was under way may apply its objects again, Flux's own among them.
        do {
          await unlink(context);
          await remove('fluxControllers', context);
          await lookAgain();
        } while (sorted.removal.fluxControllers.length > 0);
        await unlink(context);
      },
    },
    { title: 'Stop the apps', run: (context) => remove('apps', context) },
    {
      title: 'Remove the components',
      run: (context) => remove('customObjects', context).then(() => remove('platform', context)),
    },
    deleteData && {
      title: 'Delete the volumes',
      run: (context) => deleteVolumes(observer, sorted.removal, context),
    },
    deleteData &&
      teardown.parts.includes(longhorn.name) && {
        title: 'Uninstall Longhorn',
        run: (context) => uninstallLonghorn(observer, sorted.removal.storage, objects, context),
      },
    {
      title: 'Delete the namespaces and CRDs',
      async run(context) {
        await remove('namespaces', context);
        await remove('definitions', context);
        if (!deleteData)
          await context.effect('record the end', () => patchMarker(kube, endOfKeeping(teardown)));
      },
    },
    deleteData && job.member && memberReposStep(job, job.member.name),
    deleteData && {
      title: 'Delete the accounts and the marker',
      run: (context) => removeLastTraces(kube, objects, teardown.parts, context),
    },
  ]);
}

/** What never got as far as Flux is again a bootstrap or a restore that is unfinished. */
function endOfKeeping(teardown: Teardown): { teardown: string | null } {
  return { teardown: teardown.wasLive ? JSON.stringify({ ...teardown, state: 'kept' }) : null };
}

function memberReposStep(job: Job, name: string): Step {
  return {
    title: `Delete the repos and git users of ${name}`,
    async run(context) {
      const fleet = await openFleet(job);
      await endGitAccess(fleet, name, context);
      for (const repo of await reposOf(fleet, name))
        await context.effect('delete a repo', () => fleet.hub.server.apply({ type: 'no-repo', repo }));
    },
  };
}
