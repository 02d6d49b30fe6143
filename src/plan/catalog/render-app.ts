import { posix } from 'node:path';
import type { PlainMap } from '../../formats/plain-data.ts';
import { PcloudError } from '../../model/errors.ts';
import { withoutTag } from '../../model/image-tags.ts';
import { shareClaim } from '../../model/shares.ts';
import { ownChartValues, ownSecrets } from './app-templates.ts';
import { requireCarriable } from './carriable-text.ts';
import type { CommonValues } from './common-values.ts';
import type { AppInput, CatalogEntry, RenderedApp } from './entry.ts';
import { mountsOf, publicPortsOf, type Mount } from './needs.ts';
import { notesOf } from './notes.ts';
import { partName } from './part-name.ts';
import { resourcesOf } from './resources.ts';
import { isLocked, lockUsers } from './setup-lock.ts';
import { templateData } from './template-data.ts';
import { variablesOf, type SecretKey } from './variables.ts';

/** From an app's folder and the user's values to the chart's values and the Secrets that they name. */
export function renderApp(entry: CatalogEntry, input: AppInput): RenderedApp {
  const { name, environment } = input;
  requireCarriable(input.values);
  const data = templateData(entry, input);
  const { values, host, url, address } = data;
  const own = ownChartValues(entry, data);
  const { variables: ownSecretVariables, files = {}, connection = {} } = ownSecrets(entry, data, input);
  const variables = variablesOf({ plain: own.variables, secret: ownSecretVariables }, input.values);
  const mounts = mountsOf(entry, values);
  const { oidcIssuerPath } = entry.definition;
  const locked = isLocked(entry, values);

  const chartValues = withoutEmpty({
    image: imageOf(entry, values),
    ...own,
    resources: resourcesOf(own.resources, values.resources),
    variables: variables.plain,
    secretVariables: {
      ...keysIn(partName(name, 'variables'), Object.keys(variables.secret), (variable) => variable),
      ...variables.fromOthers,
    },
    secretFiles: keysIn(partName(name, 'files'), Object.keys(files), fileKey),
    scratch: own.scratch?.filter((folder) => !mounts.some(({ path }) => path === folder)),
    volumes: chartVolumes(mounts),
    storageClass: mounts.length > 0 ? environment.storageClass : undefined,
    ingress: host && {
      host,
      className: environment.ingressClass,
      issuer: environment.issuer,
      ...(oidcIssuerPath && { oidcIssuerPath }),
      ...(locked && { lockSecret: partName(name, 'setup-lock') }),
    },
    public: address && { address, ports: publicPortsOf(entry, values) },
  });
  const secrets = withoutEmpty({
    [partName(name, 'variables')]: variables.secret,
    [partName(name, 'files')]: Object.fromEntries(
      Object.entries(files).map(([path, text]) => [fileKey(path), text]),
    ),
    [partName(name, 'connection')]: connection,
    [partName(name, 'setup-lock')]: locked ? lockUsers(entry, input) : {},
  });
  return { chartValues, secrets, url, notes: notesOf(entry, data) };
}

function imageOf({ definition }: CatalogEntry, { image = '', tag }: CommonValues): string {
  if (definition.image) return `${definition.image.repository}:${tag ?? definition.image.tag}`;
  return tag ? `${withoutTag(image)}:${tag}` : image;
}

function chartVolumes(mounts: Mount[]): PlainMap {
  for (const [index, mount] of mounts.entries()) {
    const twin = mounts.slice(0, index).find((other) => overlap(mount, other));
    if (!twin) continue;
    throw new PcloudError(
      'invalid-input',
      `the volumes ${twin.name} and ${mount.name} have the same path or the same share`,
      'Give each its own.',
      { field: 'volumes' },
    );
  }
  return Object.fromEntries(
    mounts.map(({ name, path, size, share }) => [
      name,
      share ? { path, claim: shareClaim(share) } : { path, size },
    ]),
  );
}

/** A pod that names one claim twice never starts. */
function overlap(a: Mount, b: Mount): boolean {
  return (
    posix.join(a.path, '.') === posix.join(b.path, '.') || (a.share !== undefined && a.share === b.share)
  );
}

function keysIn(secret: string, names: string[], keyOf: (name: string) => string): Record<string, SecretKey> {
  return Object.fromEntries(names.map((name) => [name, { secret, key: keyOf(name) }]));
}

function fileKey(path: string): string {
  return path.slice(1).replaceAll('_', '__').replaceAll('/', '_.');
}

function withoutEmpty<T>(map: Record<string, T>): Record<string, T> {
  const isEmpty = (value: T): boolean =>
    value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  return Object.fromEntries(Object.entries(map).filter(([, value]) => !isEmpty(value)));
}
