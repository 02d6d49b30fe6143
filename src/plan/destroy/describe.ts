import type { Teardown } from '../../model/teardown.ts';
import { components, longhorn } from '../platform/components.ts';
import { environmentsIn, type Found } from './ownership.ts';
import { nameOf, type Sorted } from './removal.ts';

/** What the user is asked to agree to. */
export function describeRemoval(objects: Found[], { removal, spared }: Sorted, teardown: Teardown): string {
  const deleteData = teardown.state === 'deleting';
  const titles = components
    .filter(({ name }) => teardown.parts.includes(name) && (deleteData || name !== longhorn.name))
    .map(({ title }) => title);
  const apps = removal.fluxObjects
    .filter(({ kind, metadata }) => kind === 'Kustomization' && metadata.name.startsWith('app-'))
    .map((unit) => nameOf(unit).replace('/app-', '/'));
  const volumes = removal.volumes.map(({ metadata, spec }) =>
    spec?.claimRef ? `${spec.claimRef.namespace}/${spec.claimRef.name}` : metadata.name,
  );
  const groups = new Set(removal.definitions.map(({ spec }) => spec!.group!));
  const goes = {
    Components: ['Flux', ...titles],
    Apps: apps,
    Environments: deleteData ? [...environmentsIn(objects)] : [],
    Volumes: volumes,
    Namespaces: removal.namespaces.map(nameOf),
    'CRDs of': [...groups],
    Accounts: [deleteData ? "the operators' and the colleagues'" : "the colleagues'"],
  };
  const data =
    "every volume, the git data, the storage system, the environments' namespaces and Secrets, the operators' accounts";
  const stays = [...(deleteData ? [] : [data]), ...spared, 'the keys on this machine'];
  return [
    `This removes from the cluster ${teardown.name}:`,
    ...Object.entries(goes).flatMap(([label, names]) =>
      names.length > 0 ? `  ${label.padEnd(14)}${names.join(', ')}` : [],
    ),
    'It keeps:',
    ...stays.map((line) => `  ${line}`),
    '',
  ].join('\n');
}
