import { longhornDriver } from '../../model/longhorn.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { Teardown } from '../../model/teardown.ts';
import { scheduleUnit } from '../backup/schedule.ts';
import { longhorn, softServe } from '../platform/components.ts';
import { isRemoteShare } from '../volumes/discard.ts';
import type { VolumeObject } from '../volumes/volume.ts';
import {
  environmentsIn,
  isA,
  isReleaseRecord,
  isWorkload,
  ofEnvironment,
  ownersAmong,
  type Found,
} from './ownership.ts';

/** What `destroy` removes, in the order in which it goes: each group while its controllers still run. */
export interface Removal {
  fluxObjects: Found[];
  fluxControllers: Found[];
  apps: Found[];
  /** Of kinds that the components serve. */
  customObjects: Found[];
  platform: Found[];
  claims: Found[];
  volumes: Found[];
  storage: Found[];
  namespaces: Found[];
  definitions: Found[];
}

export interface Sorted {
  removal: Removal;
  /** Someone else's Flux objects. They stay, but no Flux would ever lift its finalizer from them. */
  strayFluxObjects: Found[];
  /** Each says what of pcloud's stays, and why. */
  spared: string[];
  /** Each says what would be lost against the user's word. */
  blockers: string[];
}

export type Scope = Pick<Teardown, 'parts' | 'namespaces'> & { deleteData: boolean };

export function sortObjects(objects: Found[], scope: Scope): Sorted {
  const { parts, deleteData } = scope;
  const environments = environmentsIn(objects);
  const ownerOf = ownersAmong(parts, environments);
  const namespaces = new Set([...scope.namespaces, ...environments]);
  const isInside = ({ metadata }: Found): boolean => namespaces.has(metadata.namespace ?? '');
  const isStorage = (object: Found): boolean => [longhorn.name, scheduleUnit].includes(ownerOf(object) ?? '');
  const isFromGit = ({ metadata }: Found): boolean =>
    metadata.labels?.['kustomize.toolkit.fluxcd.io/name'] !== undefined;
  const isOwn = (object: Found): boolean =>
    isInside(object) ||
    ownerOf(object) !== undefined ||
    (isFluxObject(object) && (isFromGit(object) || object.metadata.namespace === fluxNamespace));

  const claims = objects.filter((object) => isA(object, 'PersistentVolumeClaim') && isOwn(object));
  const claimed = new Set(claims.map(nameOf));
  const allVolumes = objects.filter((object) => isA(object, 'PersistentVolume'));
  const volumes = allVolumes.filter((volume) => {
    const claim = volume.spec?.claimRef;
    if (isRemoteShare(volume as VolumeObject)) return true;
    return claim && (namespaces.has(claim.namespace) || claimed.has(`${claim.namespace}/${claim.name}`));
  });

  const staying = new Set(
    deleteData
      ? []
      : [
          ...environments,
          longhorn.namespace,
          softServe.namespace,
          ...claims.map(({ metadata }) => metadata.namespace),
        ],
  );
  // A chart may have made up a password that only its Secret and the data know.
  const goesWithData = (object: Found): boolean =>
    staying.has(object.metadata.namespace) &&
    !isReleaseRecord(object) &&
    (isA(object, 'Secret') || object.metadata.annotations?.['helm.sh/resource-policy'] === 'keep');

  // A definition that the user added to a unit is theirs, and may stand for data.
  const definitions = objects.filter(
    (object) =>
      isDefinition(object) &&
      (object.spec!.group!.endsWith('.fluxcd.io')
        ? ownerOf(object) === 'flux'
        : ownerOf(object) !== undefined && !isFromGit(object)),
  );
  const ofDefinition = ({ spec }: Found): Found[] =>
    objects.filter(
      ({ apiVersion, kind }) => kind === spec!.names!.kind && apiVersion.startsWith(`${spec!.group}/`),
    );
  const inUse = new Map(
    definitions.map((each) => [each, ofDefinition(each).find((object) => !isOwn(object))]),
  );
  // Deleting one of Longhorn's would delete a backup or a replica, so those are left to its own uninstaller.
  const custom = definitions
    .filter((each) => !isStorage(each))
    .flatMap(ofDefinition)
    .filter((object) => isOwn(object) && !isFluxObject(object));

  const handReleases = new Set(
    objects
      // A ReplicaSet repeats its Deployment's annotations.
      .filter((object) => !ownerOf(object) && !object.metadata.ownerReferences?.length)
      .map(({ metadata }) => `${metadata.namespace}/${metadata.annotations?.['meta.helm.sh/release-name']}`),
  );
  const isHandRecord = (object: Found): boolean =>
    isReleaseRecord(object) &&
    handReleases.has(`${object.metadata.namespace}/${object.metadata.labels!.name}`);

  const isCustom = new Set(custom);
  const isLoose = (object: Found): boolean =>
    !object.metadata.ownerReferences?.length &&
    !isA(object, 'Namespace', 'PersistentVolume', 'PersistentVolumeClaim') &&
    !isDefinition(object) &&
    !isFluxObject(object) &&
    !isCustom.has(object) &&
    !goesWithData(object) &&
    !isHandRecord(object);
  const loose = objects.filter(isLoose);
  const installed = loose.filter((object) => ownerOf(object) !== undefined);
  const isApp = (object: Found): boolean => ownerOf(object) === ofEnvironment;
  const isController = (object: Found): boolean => ownerOf(object) === 'flux' && isWorkload(object);
  const inEnvironment = ({ metadata }: Found): boolean => environments.has(metadata.namespace ?? '');
  // It would hold on to a claim.
  const byHand = loose.filter(
    (object) => deleteData && inEnvironment(object) && isWorkload(object) && !ownerOf(object),
  );

  const removal: Removal = {
    fluxObjects: objects.filter((object) => isFluxObject(object) && isOwn(object)),
    fluxControllers: installed.filter(isController),
    apps: [...installed.filter(isApp), ...byHand, ...custom.filter(inEnvironment)],
    customObjects: custom.filter((object) => !inEnvironment(object)),
    platform: installed.filter((object) => !isApp(object) && !isController(object) && !isStorage(object)),
    claims: deleteData ? claims : [],
    volumes: deleteData ? volumes : [],
    storage: deleteData ? installed.filter(isStorage) : [],
    namespaces: objects.filter(
      (object) =>
        isA(object, 'Namespace') &&
        namespaces.has(object.metadata.name) &&
        !staying.has(object.metadata.name),
    ),
    definitions: definitions.filter((each) => !inUse.get(each) && (deleteData || !isStorage(each))),
  };
  const shared = objects.filter(
    (object) => isA(object, 'Namespace') && ownerOf(object) && !namespaces.has(object.metadata.name),
  );
  const ownReleases = removal.fluxObjects.filter(
    (object) =>
      object.kind === 'HelmRelease' && !inEnvironment(object) && !parts.includes(object.metadata.name),
  );
  return {
    removal,
    strayFluxObjects: objects.filter((object) => isFluxObject(object) && !isOwn(object)),
    spared: [
      ...[...inUse].flatMap(([each, user]) =>
        user ? `${describe(each)}, which ${describe(user)} uses` : [],
      ),
      ...shared.map((each) => `${describe(each)}, which may hold what pcloud did not install`),
      ...ownReleases.map((each) => `what your own ${describe(each)} installed`),
    ],
    blockers: deleteData ? foreignData(objects, allVolumes, volumes, parts) : claims.flatMap(tiedClaim),
  };
}

export function nameOf({ metadata: { namespace, name } }: Found): string {
  return namespace ? `${namespace}/${name}` : name;
}

function describe(object: Found): string {
  return `${object.kind} ${nameOf(object)}`;
}

function isFluxObject({ apiVersion }: Found): boolean {
  return /^(source|kustomize|helm)\.toolkit\.fluxcd\.io\//.test(apiVersion);
}

function isDefinition({ apiVersion }: Found): boolean {
  return apiVersion.startsWith('apiextensions.k8s.io/');
}

/** Longhorn's uninstaller deletes every volume that it holds, whoever made it. */
function foreignData(objects: Found[], all: Found[], own: Found[], parts: string[]): string[] {
  if (!parts.includes(longhorn.name)) return [];
  const onLonghorn = all.filter(({ spec }) => spec?.csi?.driver === longhornDriver);
  const handles = new Set(onLonghorn.map(({ spec }) => spec!.csi!.volumeHandle));
  const bare = objects.filter(
    ({ apiVersion, kind, metadata }) =>
      apiVersion.startsWith('longhorn.io/') && kind === 'Volume' && !handles.has(metadata.name),
  );
  return [...onLonghorn.filter((volume) => !own.includes(volume)), ...bare]
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .map((volume) => {
      const claim = volume.spec?.claimRef;
      const holder = claim ? `, of the claim ${claim.namespace}/${claim.name},` : '';
      return `${describe(volume)}${holder} is on Longhorn and is not pcloud's: move its data and delete it`;
    });
}

/** A pod's own claim is scratch space. */
function tiedClaim(claim: Found): string[] {
  const owner = claim.metadata.ownerReferences?.find(({ kind }) => kind !== 'Pod');
  return owner
    ? [`${describe(claim)} would be deleted with ${owner.kind} ${owner.name}: take that owner off it`]
    : [];
}
