import { createHmac } from 'node:crypto';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import { environmentRoot, tenantAccount } from '../../model/flux-objects.ts';
import type { Manifest, SecretManifest } from '../../model/objects.ts';
import type { Draft } from '../draft.ts';
import { render, type Templates } from '../templates.ts';
import type { KeptData } from './kept-data.ts';
import type { App } from './read-app.ts';

/** An environment's repo, open for changes to its apps. */
export interface AppTarget {
  draft: Draft;
  context: EnvironmentContext;
  ageIdentity: string;
  templates: Templates;
  /** Gives the same text for the same arguments, so that planning again changes no secret. */
  newSecret: (app: string, key: string, length: number) => string;
}

/** What an app of any kind comes to. */
export interface Rendering {
  /** Generated files of `manifests/`, by name. */
  manifests: Record<string, string>;
  /** Files that join the copy of its source. */
  sourceFiles?: Record<string, string>;
  /** By part. */
  secrets: Record<string, SecretManifest>;
  data: KeptData;
  images: string[];
  hosts: string[];
  notes?: string;
  /** What a third party's source makes, under names that pcloud did not choose. */
  objects?: Manifest[];
}

interface Release {
  values: object;
  valuesSecret?: string;
  patches?: object[];
}

export function renderRelease(
  { templates, context }: AppTarget,
  { name, source }: App,
  release: Release,
): string {
  return render(templates, 'app/release.yaml', {
    ...release,
    name,
    namespace: context.name,
    chart: `./${source.origin.chart}`,
    source: environmentRoot(context.name).name,
    account: tenantAccount,
  });
}

/** Changes with the secrets, which restarts the pods. Keyed, so that nobody can test guesses against it. */
export function checksumOf({ ageIdentity }: AppTarget, secrets: object[]): string | undefined {
  if (secrets.length === 0) return undefined;
  return createHmac('sha256', ageIdentity).update(JSON.stringify(secrets)).digest('hex');
}
