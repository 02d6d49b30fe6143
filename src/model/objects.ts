export interface ObjectName {
  name: string;
  namespace?: string;
}

export interface ObjectKind {
  apiVersion: string;
  kind: string;
}

export type ObjectRef = ObjectKind & ObjectName;

export interface ObjectMeta extends ObjectName {
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  uid?: string;
  generation?: number;
  resourceVersion?: string;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  finalizers?: string[];
  ownerReferences?: (ObjectKind & { name: string; uid: string })[];
}

export interface KubeObject extends ObjectKind {
  metadata: ObjectMeta;
}

/** A Kubernetes object as pcloud writes it. */
export type Manifest = KubeObject & Record<string, unknown>;

export interface SecretManifest extends Manifest {
  type?: string;
  stringData: Record<string, string>;
}

export type Phase = 'Initializing' | 'Ready' | 'Unavailable' | 'Draining';
