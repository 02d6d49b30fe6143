import type { FluxName } from '../model/flux-objects.ts';
import type { ServerEffect } from '../model/git-server.ts';
import type { Manifest, ObjectRef, SecretManifest } from '../model/objects.ts';

/** A secret stays marked as one until it is encrypted on the way out. Null deletes the file. */
export type PlannedFile = { content: Buffer } | { secret: SecretManifest; recipients: string[] } | null;

export interface CommitAction {
  type: 'commit';
  repo: string;
  base: string | undefined;
  message: string;
  files: Map<string, PlannedFile>;
}

export interface ServerAction {
  type: 'server';
  title: string;
  effects: ServerEffect[];
}

/** Waits until a unit has applied the head of `repo`, and with `healthy` until the result is ready. */
export interface UnitWait {
  type: 'wait';
  title: string;
  repo: string;
  unit: FluxName;
  depth: 'applied' | 'healthy';
  /** For an app: then also checks its URLs. */
  served?: ServedApp;
}

export interface ServedApp {
  environment: string;
  name: string;
  /** The ingress's. */
  address: string;
  /** The ClusterIssuer whose certificates count as valid. */
  issuer: string;
}

export interface ReadyWait {
  type: 'ready';
  title: string;
  objects: ObjectRef[];
}

export interface GoneWait {
  type: 'gone';
  title: string;
  objects: ObjectRef[];
}

/** Waits until Longhorn has taken these snapshots. */
export interface SnapshotWait {
  type: 'snapshots';
  title: string;
  objects: ObjectRef[];
}

/** Waits until an environment has no uninstall under way, runs nothing, or has no namespace any more. */
export interface StoppedWait {
  type: 'stopped';
  title: string;
  environment: string;
  depth: 'releases' | 'pods' | 'namespace';
}

/** A direct write to the cluster, for what git cannot do: to destroy, or to operate. */
export interface ClusterAction {
  type: 'cluster';
  title: string;
  writes: ClusterWrite[];
}

export type ClusterWrite = { apply: Manifest } | { patch: ObjectRef; with: object } | { delete: ObjectRef };

export type Action =
  CommitAction | ServerAction | UnitWait | ReadyWait | GoneWait | SnapshotWait | StoppedWait | ClusterAction;

/** Runs in order. The actions of a nested list run side by side. Every action is safe to repeat. */
export type Plan = (Action | Action[])[];
