import { infrastructureSource, infrastructureUnit } from '../../model/flux-objects.ts';
import type { SecretManifest } from '../../model/objects.ts';
import type { Settings } from '../../model/settings.ts';
import { chartFileName } from '../../model/versions.ts';
import { originalOf } from '../generated-files.ts';
import type { UnitWait } from '../plan.ts';
import { render, renderFolder } from '../templates.ts';
import { manifestsOf, renderKustomization, writeUnit } from '../units.ts';
import { certManager, metallb, softServe, valuesOf, wantedComponents, type Component } from './components.ts';
import type { Platform } from './state.ts';

export interface InfrastructureOptions {
  /** While Flux takes over what the Helm CLI installed, which is an upgrade that needs no hooks. */
  adopting?: boolean;
  /** By unit, then by file name. */
  secrets?: Record<string, Record<string, SecretManifest>>;
}

/** Units with no chart, each with the component that must be healthy before it can apply. */
export function plainUnits(settings: Settings): { name: string; title: string; after?: Component }[] {
  const units = [
    { name: 'tenancy', title: 'the rules for environments' },
    { name: 'address-pool', title: 'the address pool', after: metallb },
    { name: 'issuer', title: 'the certificate issuer', after: certManager },
  ];
  return units.filter(({ after }) => after?.wanted(settings) ?? true);
}

/** Brings `infrastructure/` in line with `cluster.yaml`. */
export async function writeInfrastructure(
  platform: Platform,
  options: InfrastructureOptions = {},
): Promise<void> {
  const { settings } = platform.cluster;
  const write = (name: string, manifests: Record<string, string>): Promise<void> =>
    writeInfrastructureUnit(platform, `infrastructure/${name}`, name, manifests, options.secrets?.[name]);

  for (const component of wantedComponents(settings)) {
    await write(component.name, {
      'namespace.yaml': renderNamespace(platform, component),
      'release.yaml': renderRelease(platform, component, options.adopting),
      ...renderUnitFiles(platform, component.name),
    });
  }
  for (const { name } of plainUnits(settings)) await write(name, renderUnitFiles(platform, name));
}

export function awaitInfrastructure(
  repo: string,
  { name, title }: { name: string; title: string },
): UnitWait {
  return { type: 'wait', title: `Wait for ${title}`, repo, unit: infrastructureUnit(name), depth: 'healthy' };
}

export async function writeInfrastructureUnit(
  { draft, templates }: Platform,
  folder: string,
  name: string,
  manifests: Record<string, string>,
  secrets?: Record<string, SecretManifest>,
): Promise<void> {
  const fluxObjects = renderKustomization(templates, {
    ...infrastructureUnit(name),
    path: `./${manifestsOf(folder)}`,
    source: infrastructureSource.name,
    account: 'kustomize-controller',
    orphan: true,
  });
  await writeUnit(draft, { folder, fluxObjects, manifests, secrets });
}

export function renderNamespace({ templates }: Platform, { namespace, podSecurity }: Component): string {
  return render(templates, 'platform/namespace.yaml', { namespace, podSecurity });
}

export function renderUnitFiles({ templates, cluster }: Platform, unit: string): Record<string, string> {
  return renderFolder(templates, `platform/${unit}`, cluster.settings);
}

export function chartPathOf({ cluster }: Pick<Platform, 'cluster'>, { name }: Component): string {
  return `charts/${chartFileName(name, cluster.versions[name] ?? 'unknown')}`;
}

function renderRelease(platform: Platform, component: Component, adopting = false): string {
  return render(platform.templates, 'platform/release.yaml', {
    name: component.name,
    namespace: component.namespace,
    chart: `./${chartPathOf(platform, component)}`,
    source: infrastructureSource.name,
    skipHooks: adopting && component.beforeFlux,
    values: valuesOf(component, platform.cluster, platform.access),
  });
}

export async function isAdopting({ draft }: Platform): Promise<boolean> {
  const release = await draft.readText(
    originalOf(`${manifestsOf(`infrastructure/${softServe.name}`)}/release.yaml`),
  );
  return release?.includes('disableHooks: true') ?? false;
}
