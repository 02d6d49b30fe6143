import { own } from '../../formats/plain-data.ts';
import { formatPath } from '../../formats/value-path.ts';
import { PcloudError } from '../../model/errors.ts';
import type { CommonValues } from '../catalog/common-values.ts';
import type { Draft } from '../draft.ts';
import { claimsIn } from './contents.ts';
import { readKeptData, type KeptClaim } from './kept-data.ts';
import { readPart } from './kept-secrets.ts';
import type { PutApp } from './put-app.ts';
import { readableAppRecords } from './record.ts';
import { entryOf } from './source.ts';

/** Checks apps against the others of their environment, once all are in the draft. */
export async function checkNeighbours(draft: Draft, apps: PutApp[]): Promise<void> {
  const records = await readableAppRecords(draft);
  for (const { name, record, source, values, objects } of apps) {
    for (const [other, { hosts }] of records) {
      const shared = other !== name && record.hosts.find((host) => hosts.includes(host));
      if (shared)
        throw new PcloudError(
          'already-exists',
          `the app ${other} already answers at ${shared}`,
          'Choose another host.',
          { field: 'host' },
        );
    }
    if (entryOf(source)) await checkConnections(draft, values.plain);
    await checkClaimsAreOwn(draft, name, claimsIn(objects ?? []));
  }
}

/** `reserved` is comma-separated, as in the namespace's annotation. */
export function checkNotReserved(name: string, reserved = ''): void {
  const prefix = reserved.split(',').find((each) => each !== '' && `${name}-`.startsWith(each));
  if (!prefix) return;
  throw new PcloudError(
    'refused',
    `the ingress would confuse "${name}" with an app of the environment whose name ends in -${prefix.slice(0, -1)}`,
    `Choose a --name that does not start with "${prefix.slice(0, -1)}".`,
  );
}

/** Flux would hand the claim over, with the data of an app that may still want it. */
async function checkClaimsAreOwn(draft: Draft, app: string, claims: KeptClaim[]): Promise<void> {
  if (claims.length === 0) return;
  for (const other of (await draft.repo.files.folders('data')).filter((name) => name !== app)) {
    const kept = await readKeptData(draft, other);
    const taken = claims.find(({ name }) => kept?.claims.some((claim) => claim.name === name));
    if (!taken) continue;
    throw new PcloudError(
      'already-exists',
      `the claim ${taken.name} holds the data of the app ${other}`,
      `Give the claim another name, or install under the name ${other} to use that data.`,
    );
  }
}

async function checkConnections(draft: Draft, { variablesFrom = {} }: CommonValues): Promise<void> {
  for (const [variable, { app, key }] of Object.entries(variablesFrom)) {
    const connection = await readPart(draft, app, 'connection');
    if (own(connection, key) !== undefined) continue;
    const keys = Object.keys(connection);
    throw new PcloudError(
      'not-found',
      `variablesFrom.${variable}: no app "${app}" in this environment offers the key ${key}`,
      keys.length > 0 ? `Its keys are ${keys.join(', ')}.` : 'Install that app first.',
      { field: formatPath(['variablesFrom', variable]) },
    );
  }
}
