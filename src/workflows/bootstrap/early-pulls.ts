import { templateChart } from '../../helm/charts.ts';
import { hasCode } from '../../model/errors.ts';
import { valuesOf, wantedComponents } from '../../plan/platform/components.ts';
import { imagesIn, pullJob } from '../../plan/platform/early-pulls.ts';
import type { StepContext } from '../../steps/step.ts';
import { takesPods } from '../cluster-facts.ts';
import type { Installation } from './prepare.ts';

/** On more nodes, most of the pulls would be for pods that run elsewhere. */
const mostNodes = 5;

/** Each component would start to pull only when the one before it is up. This keeps the nodes pulling throughout. */
export async function startEarlyPulls(
  { session, survey, platform, charts }: Pick<Installation, 'session' | 'survey' | 'platform' | 'charts'>,
  { signal, effect }: StepContext,
): Promise<void> {
  const kube = session.kube.withSignal(signal);
  const kubeVersion = survey.version;
  const nodes = survey.nodes.filter(takesPods);
  if (nodes.length > mostNodes) return;
  // One after another, so that the nodes pull in the order of need.
  for (const component of wantedComponents(platform.cluster.settings)) {
    const chartFile = charts.find(({ name }) => name === component.name)!.file;
    const values = valuesOf(component, platform.cluster, platform.access);
    const images = imagesIn(await templateChart({ ...component, chartFile, values, kubeVersion, signal }));
    const jobs = images.flatMap((image) => nodes.map(({ metadata }) => pullJob(image, metadata.name)));
    await effect(`pull the images of ${component.name}`, () =>
      Promise.all(jobs.map((job) => kube.create(job).catch(unlessRefused))),
    );
  }
}

/** The pulls only save time, so a cluster whose policy refuses them is no reason to stop. */
function unlessRefused(error: unknown): void {
  if (!hasCode(error, 'already-exists', 'forbidden', 'refused')) throw error;
}
