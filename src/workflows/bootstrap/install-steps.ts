import { isDeepStrictEqual } from 'node:util';
import { applyFlux, HANDOVER_MANAGER } from '../../flux/apply-flux.ts';
import { parseYamlDocuments } from '../../formats/yaml.ts';
import { awaitReady, awaitServiceAddress } from '../../health/await-ready.ts';
import { awaitLonghornUsable } from '../../health/longhorn.ts';
import { watchReleaseFailure } from '../../health/release-failure.ts';
import { installRelease } from '../../helm/install-release.ts';
import { releaseState } from '../../helm/release-records.ts';
import { describeRef } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest } from '../../model/objects.ts';
import { longhorn, metallb, softServe, valuesOf, type Component } from '../../plan/platform/components.ts';
import {
  fluxSecrets,
  hostKeySecret,
  planPlatformRepo,
  renderSync,
} from '../../plan/platform/first-commit.ts';
import { renderNamespace, renderUnitFiles } from '../../plan/platform/infrastructure.ts';
import { platformOf } from '../../plan/platform/state.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import { carryOutInStep } from '../carry-out.ts';
import { writeMarker } from '../cluster-marker.ts';
import { fetchIfPresent, platformView } from '../open-repos.ts';
import { startEarlyPulls } from './early-pulls.ts';
import type { Installation } from './prepare.ts';

// The job's own deadline ends Helm; this only keeps Helm from giving up first.
const helmTimeoutMs = 24 * 60 * 60 * 1000;

/** From an empty cluster to one that Flux runs. The last step is the hand-over. */
export function installSteps(installation: Installation): Step[] {
  const { session, platform, parts } = installation;
  const { kube, observer } = session;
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
  const loadBalancer: Step = {
    title: 'Install MetalLB',
    needs: [keys],
    async run(context) {
      await install(installation, metallb, context);
      await applyAll(
        installation,
        manifestsIn(...Object.values(renderUnitFiles(platform, 'address-pool'))),
        context,
      );
    },
  };
  const storage: Step = {
    title: 'Install Longhorn',
    needs: [keys],
    async run(context) {
      await install(installation, longhorn, context);
      await awaitLonghornUsable(observer, context);
    },
  };
  const flux: Step = {
    title: 'Install Flux',
    needs: [keys],
    async run(context) {
      await context.effect('apply Flux', () => applyFlux(kube.withSignal(context.signal), parts.flux));
      await awaitReady(observer, parts.flux.filter(({ kind }) => kind === 'Deployment').map(refOf), context);
    },
  };
  const gitServer: Step = {
    title: 'Install soft-serve',
    needs: [keys, loadBalancer, storage],
    async run(context) {
      await install(installation, softServe, context, [hostKeySecret(parts.keys)]);
      checkAddress(await awaitServiceAddress(observer, softServe, context), settings.softServeIp);
    },
  };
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
  const handOver: Step = {
    title: 'Hand the cluster to Flux',
    needs: [repo, flux, loadBalancer, storage],
    run: (context) =>
      applyAll(
        installation,
        [...Object.values(fluxSecrets(parts.keys, platform)), ...manifestsIn(renderSync(platform))],
        context,
      ),
  };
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

async function install(
  installation: Installation,
  component: Component,
  context: StepContext,
  secrets: Manifest[] = [],
): Promise<void> {
  const { session, platform, charts } = installation;
  const chart = charts.find(({ name }) => name === component.name)!;
  const release = { name: component.name, namespace: component.namespace };
  const values = valuesOf(component, platform.cluster, platform.access);
  await applyAll(installation, [...manifestsIn(renderNamespace(platform, component)), ...secrets], context);
  const state = await releaseState(session.kube, release);
  const isInstalled = state?.status === 'deployed' && state.chart.version === chart.version;
  if (isInstalled && isDeepStrictEqual(state.values, values)) return;

  // Helm only ever reports a time-out, so a watch beside it names the cause and stops it.
  const ended = new AbortController();
  const signal = AbortSignal.any([context.signal, ended.signal]);
  watchReleaseFailure(session.observer, release, { ...context, signal }).catch((error: unknown) =>
    ended.abort(error),
  );
  try {
    await context.effect(`helm install ${component.name}`, () =>
      installRelease(session.kube, {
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

async function applyAll(
  { session }: Installation,
  manifests: Manifest[],
  context: StepContext,
): Promise<void> {
  const kube = session.kube.withSignal(context.signal);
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
