// What `pcloud status -o json` prints. docs/status.md describes each field.
import type { Problem } from '../../health/problem.ts';
import type { Phase } from '../../model/objects.ts';
import type { Freshness } from '../backup/freshness.ts';

/** In the form that Kubernetes uses. */
export interface StatusCondition {
  type: 'Ready' | 'Synced' | 'TeardownBlocked' | 'Reachable' | 'IdentityVerificationFailed' | 'GitReadable';
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  /** When this command first saw the status. */
  lastTransitionTime: string;
}

export interface Commits {
  /** The head of the unit's repo. */
  git?: string;
  /** Whether the git server said so just now, or Flux when it last looked. */
  gitFrom: 'server' | 'flux';
  /** The last one that Flux applied. */
  live?: string;
}

/** An app or a part of the platform; also the platform or an environment, without what is below it. */
export interface UnitStatus {
  name: string;
  phase: Phase;
  /** Whether it is Ready and has no problem, and the same holds for all that is below it. */
  healthy: boolean;
  /** Its first problem in one line, or why nothing runs. */
  reason?: string;
  commit: Commits;
  /** Those of Ingresses, then those of IngressRoutes. */
  urls: string[];
  conditions: StatusCondition[];
  problems: Problem[];
}

export interface PlatformStatus extends UnitStatus {
  units: UnitStatus[];
}

export interface EnvironmentStatus extends UnitStatus {
  domain?: string;
  suspended: boolean;
  apps: UnitStatus[];
}

/** Whose something is. With no environment, `unit` is a part of the platform; with one, an app. */
export interface Holder {
  environment?: string;
  unit?: string;
}

export interface AddressStatus extends Holder {
  address: string;
  /** Such as `53/UDP`. */
  ports: string[];
  /** `NAMESPACE/NAME`. An address without one is kept for an app that is not running. */
  service?: string;
}

export interface VolumeStatus extends Holder {
  name: string;
  /** `NAMESPACE/NAME` */
  claim?: string;
  sizeBytes: number;
  /** Longhorn's word: healthy, degraded or faulted; unknown while it is not attached. */
  robustness: string;
  lastBackupAt?: string;
}

export interface DiskStatus {
  node: string;
  path: string;
  sizeBytes: number;
  freeBytes: number;
  filling: boolean;
}

export interface StatusReport {
  /** The kubeconfig's context, if one could be reached. */
  context?: string;
  healthy: boolean;
  /** Ready, Reachable, IdentityVerificationFailed and GitReadable. */
  conditions: StatusCondition[];
  /** Those of no one unit: connections, nodes, disks, volumes and backups. */
  problems: Problem[];
  /** Left out of the report of one environment, and when the cluster cannot be reached. */
  platform?: PlatformStatus;
  environments: EnvironmentStatus[];
  addresses: AddressStatus[];
  volumes: VolumeStatus[];
  disks: DiskStatus[];
  /** Left out where `platform` is. */
  backup?: Pick<Freshness, 'repos' | 'target'>;
}

export interface StatusOptions {
  /** Only this one. A colleague gets their own in any case. */
  environment?: string;
}

/** The platform and its parts, then each environment and its apps, each with a name such as `home/podinfo`. */
export function unitsIn({ platform, environments }: StatusReport): [string, UnitStatus][] {
  const family = (parent: UnitStatus, children: UnitStatus[]): [string, UnitStatus][] => [
    [parent.name, parent],
    ...children.map((child): [string, UnitStatus] => [`${parent.name}/${child.name}`, child]),
  ];
  return [
    ...(platform ? family(platform, platform.units) : []),
    ...environments.flatMap((environment) => family(environment, environment.apps)),
  ];
}
