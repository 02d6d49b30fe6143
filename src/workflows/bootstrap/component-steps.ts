// The steps that bootstrap and restore share.
import { isDeepStrictEqual } from 'node:util';
import { applyFlux, HANDOVER_MANAGER } from '../../flux/apply-flux.ts';
import { parseYamlDocuments } from '../../formats/yaml.ts';
import { awaitReady, awaitServiceAddress } from '../../health/await-ready.ts';
import { awaitLonghornUsable } from '../../health/longhorn.ts';
import type { Observer } from '../../health/observer.ts';
import { watchReleaseFailure } from '../../health/release-failure.ts';
import { installRelease } from '../../helm/install-release.ts';
import { releaseState } from '../../helm/release-records.ts';
import { describeRef } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest } from '../../model/objects.ts';
import { longhorn, metallb, softServe, valuesOf, type Component } from '../../plan/platform/components.ts';
import { renderSync } from '../../plan/platform/first-commit.ts';
import { renderNamespace, renderUnitFiles } from '../../plan/platform/infrastructure.ts';
import type { Platform } from '../../plan/platform/state.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import type { PackagedChart } from './charts.ts';

/** A cluster that Flux does not run yet, and what is to go on it. */
export interface Site {
  observer: Observer;
  platform: Platform;
  charts: PackagedChart[];
}

// The job's own deadline ends Helm; this only keeps Helm from giving up first.
const helmTimeoutMs = 24 * 60 * 60 * 1000;

export function loadBalancerStep(site: Site, needs: Step[]): Step {
  return {
    title: 'Install MetalLB',
    needs,
    async run(context) {
      await install(site, metallb, context);
      await applyAll(
        site,
        manifestsIn(...Object.values(renderUnitFiles(site.platform, 'address-pool'))),
        context,
      );
    },
  };
}

export function storageStep(site: Site, needs: Step[]): Step {
  return {
    title: 'Install Longhorn',
    needs,
    async run(context) {
      await install(site, longhorn, context);
      await awaitLonghornUsable(site.observer, context);
    },
  };
}

export function fluxStep({ observer }: Site, manifests: Manifest[], needs: Step[]): Step {
  return {
    title: 'Install Flux',
    needs,
    async run(context) {
      await context.effect('apply Flux', () =>
        applyFlux(observer.kube.withSignal(context.signal), manifests),
      );
      await awaitReady(observer, manifests.filter(({ kind }) => kind === 'Deployment').map(refOf), context);
    },
  };
}

export function gitServerStep(site: Site, hostKey: Manifest, needs: Step[]): Step {
  return {
    title: 'Install soft-serve',
    needs,
    async run(context) {
      await install(site, softServe, context, [hostKey]);
      const assigned = await awaitServiceAddress(site.observer, softServe, context);
      checkAddress(assigned, site.platform.cluster.settings.softServeIp);
    },
  };
}

export function handOverStep(site: Site, fluxSecrets: Manifest[], needs: Step[]): Step {
  return {
    title: 'Hand the cluster to Flux',
    needs,
    run: (context) => applyAll(site, [...fluxSecrets, ...manifestsIn(renderSync(site.platform))], context),
  };
}

async function install(
  site: Site,
  component: Component,
  context: StepContext,
  secrets: Manifest[] = [],
): Promise<void> {
  const { observer, platform, charts } = site;
  const chart = charts.find(({ name }) => name === component.name)!;
  const release = { name: component.name, namespace: component.namespace };
  const values = valuesOf(component, platform.cluster, platform.access);
  await applyAll(site, [...manifestsIn(renderNamespace(platform, component)), ...secrets], context);
  const state = await releaseState(observer.kube, release);
  const isInstalled = state?.status === 'deployed' && state.chart.version === chart.version;
  if (isInstalled && isDeepStrictEqual(state.values, values)) return;

  // Helm only ever reports a time-out, so a watch beside it names the cause and stops it.
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, ended.signal]);
  watchReleaseFailure(observer, release, { ...context, signal }).catch((error: unknown) =>
    ended.abort(error),
  );
  try {
    await context.effect(`helm install ${component.name}`, () =>
      installRelease(observer.kube, {
        ...release,
        chartFile: chart.file,
        values,
        timeout: helmTimeoutMs,
        signal,
      }),
    );
  } finally {
    ended.abort();
  }
}

async function applyAll({ observer }: Site, manifests: Manifest[], context: StepContext): Promise<void> {
  const kube = observer.kube.withSignal(context.signal);
  for (const manifest of manifests) {
    const what = describeRef(refOf(manifest));
    context.onStatus(`${what}: waiting for the cluster to accept it`);
    await context.effect(`apply ${what}`, () => kube.apply(manifest, { fieldManager: HANDOVER_MANAGER }));
  }
}

function manifestsIn(...texts: string[]): Manifest[] {
  return texts.flatMap(parseYamlDocuments) as Manifest[];
}

function checkAddress(assigned: string, wanted: string): void {
  if (assigned === wanted) return;
  throw new PcloudError(
    'unhealthy',
    `the load balancer gave the git server the address ${assigned}, not ${wanted}`,
    `Run the command again with --soft-serve-ip ${assigned} and a pool that holds it.`,
  );
}
