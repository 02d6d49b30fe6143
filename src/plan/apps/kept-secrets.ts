// The Secrets in data/<app>/. Each file is named for its part in the app.
import { posix } from 'node:path';
import type { PlainMap } from '../../formats/plain-data.ts';
import { parseYaml } from '../../formats/yaml.ts';
import type { SecretManifest } from '../../model/objects.ts';
import { inFile, type Draft } from '../draft.ts';
import { listIn, unlistIn } from '../resource-lists.ts';

const suffix = '.sops.yaml';
const ourParts = ['generated', 'values', 'variables', 'files', 'connection', 'setup-lock'];

/** Marks a Secret that came with a kustomization. */
export const ownSecretPrefix = 'from-';

/** The key that holds the user's secret values, and the one that a HelmRelease reads by default. */
export const secretValuesKey = 'values.yaml';

export function dataFolder(app: string): string {
  return `data/${app}`;
}

export async function readPart(draft: Draft, app: string, part: string): Promise<Record<string, string>> {
  return (await draft.readSecret(pathOf(app, part)))?.stringData ?? {};
}

export async function readSecretValues(draft: Draft, app: string): Promise<PlainMap> {
  const { [secretValuesKey]: text = '{}' } = await readPart(draft, app, 'values');
  return inFile(draft.repo.name, pathOf(app, 'values'), () => parseYaml(text) as PlainMap);
}

export async function readKeptSecrets(
  draft: Draft,
  app: string,
  prefix: string,
): Promise<Record<string, SecretManifest>> {
  const parts = (await keptParts(draft, app)).filter((part) => part.startsWith(prefix));
  const secrets = parts.map(async (part) => [part, (await draft.readSecret(pathOf(app, part)))!] as const);
  return Object.fromEntries(await Promise.all(secrets));
}

/** Makes these the app's Secrets. A file that the user added stays. */
export async function writeKeptSecrets(
  draft: Draft,
  app: string,
  secrets: Record<string, SecretManifest>,
): Promise<void> {
  const isOurs = (part: string): boolean => ourParts.includes(part) || part.startsWith(ownSecretPrefix);
  for (const part of (await keptParts(draft, app)).filter((part) => isOurs(part) && !secrets[part])) {
    await draft.remove(pathOf(app, part));
    await unlistIn(draft, dataFolder(app), [part + suffix]);
  }
  for (const [part, secret] of Object.entries(secrets)) await draft.writeSecret(pathOf(app, part), secret);
  await listIn(
    draft,
    dataFolder(app),
    Object.keys(secrets).map((part) => part + suffix),
  );
}

export async function keptParts(draft: Draft, app: string): Promise<string[]> {
  const paths = await draft.filesUnder(dataFolder(app));
  return paths.filter((path) => path.endsWith(suffix)).map((path) => posix.basename(path, suffix));
}

function pathOf(app: string, part: string): string {
  return `${dataFolder(app)}/${part}${suffix}`;
}
