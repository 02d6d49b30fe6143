import { awaitPlatformRoot } from '../../plan/environments/unit.ts';
import type { Plan } from '../../plan/plan.ts';
import { components, type Component } from '../../plan/platform/components.ts';
import { awaitInfrastructure, chartPathOf, writeComponent } from '../../plan/platform/infrastructure.ts';
import { appliedCluster, markApplied, writeCluster, type Platform } from '../../plan/platform/state.ts';
import { cacheCharts, gatherCharts } from '../bootstrap/charts.ts';
import type { Job } from '../job.ts';

/** Adds a component to the draft unless the repo has it, and returns the waits that go after the commit. */
export async function ensureComponent(
  job: Job,
  platform: Platform,
  component: Component,
  chartsDir?: string,
): Promise<Plan> {
  if (await ensureChart(job, platform, component, chartsDir)) {
    await writeComponent(platform, component);
    // Only this version comes into force: cluster.yaml may hold a hand edit that nothing has applied yet.
    const applied = (await appliedCluster(platform.draft)) ?? platform.cluster;
    const versions = { ...applied.versions, [component.name]: platform.cluster.versions[component.name]! };
    await markApplied({ ...platform, cluster: { ...applied, versions } });
  }
  const repo = platform.draft.repo.name;
  return [awaitPlatformRoot(repo), awaitInfrastructure(repo, component)];
}

/** Says whether it added the chart. A version that `cluster.yaml` already names stays. */
export async function ensureChart(
  job: Job,
  platform: Platform,
  component: Component,
  chartsDir?: string,
): Promise<boolean> {
  const { cluster, draft } = platform;
  if (component.name in cluster.versions) return false;
  const { name, version, bytes } = (await gatherCharts(job, [component.name], chartsDir))[0]!;
  await writeCluster(platform, { ...cluster, versions: { ...cluster.versions, [name]: version } });
  await draft.write(chartPathOf(platform, component), bytes);
  return true;
}

export function cacheOptionalCharts(job: Job, chartsDir?: string): Promise<void> {
  const names = components.filter((part) => part.onDemand ?? part.removable).map(({ name }) => name);
  return cacheCharts(job, names, chartsDir);
}
