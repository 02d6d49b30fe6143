// What an app asks of its environment, known before anything is rendered.
import { own } from '../../formats/plain-data.ts';
import { customVolumeSize, type CommonValues } from './common-values.ts';
import type { PublicPort } from './definition.ts';
import type { AppVolume, CatalogEntry, GeneratedSecret } from './entry.ts';
import { partName } from './part-name.ts';
import { isLocked, lockSecret } from './setup-lock.ts';

const defaultSecretLength = 32;

export interface Mount {
  name: string;
  path: string;
  size: string;
  share?: string;
}

export function generatedSecrets(entry: CatalogEntry, values: CommonValues): GeneratedSecret[] {
  const secrets = { ...entry.definition.generatedSecrets, ...(isLocked(entry, values) && lockSecret) };
  return Object.entries(secrets).map(([key, secret]) => ({ key, length: defaultSecretLength, ...secret }));
}

/** Each is the same number on the address and in the container. */
export function publicPortsOf(entry: CatalogEntry, values: CommonValues): PublicPort[] {
  return values.publicPorts === false ? [] : (entry.definition.publicPorts ?? []);
}

export function needsAddress(entry: CatalogEntry, values: CommonValues): boolean {
  return publicPortsOf(entry, values).length > 0;
}

/** The app's own claims. */
export function volumesOf(entry: CatalogEntry, app: string, values: CommonValues): AppVolume[] {
  return mountsOf(entry, values)
    .filter(({ share }) => share === undefined)
    .map(({ name, size }) => ({ name, claim: partName(app, name), size }));
}

/** Names of the environment's shares that the app mounts. */
export function sharesOf(entry: CatalogEntry, values: CommonValues): string[] {
  return mountsOf(entry, values).flatMap(({ share }) => share ?? []);
}

export function mountsOf({ definition }: CatalogEntry, values: CommonValues): Mount[] {
  return Object.keys({ ...definition.volumes, ...values.volumes }).map((name) => {
    const volume = { ...own(definition.volumes, name), ...own(values.volumes, name) };
    const { path = '', size = customVolumeSize, share } = volume;
    return { name, path, size, share };
  });
}
