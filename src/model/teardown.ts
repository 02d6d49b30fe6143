import type { AccessRecord, ClusterRecord } from './records.ts';

/** What `destroy` has to know once the objects that told it are gone. It is kept in the cluster's marker. */
export interface Teardown {
  /** `kept` is the end of `keeping`; at the end of `deleting` the marker goes. */
  state: 'keeping' | 'kept' | 'deleting';
  name: string;
  /** The components that pcloud installed. */
  parts: string[];
  /** The namespaces that hold nothing of anyone else's. */
  namespaces: string[];
  /** The last backup, on the machine that made it. */
  backup?: string;
  /** Whether Flux ever ran the cluster. If not, git holds nothing that is not kept elsewhere. */
  wasLive: boolean;
  starter?: Starter;
}

/** As much of the platform repo as it takes to start the git server that holds the rest. */
export interface Starter {
  cluster: ClusterRecord;
  access: AccessRecord;
  /** Packaged and in base64, by component. */
  charts: Record<string, string>;
}

export function teardownOf({ teardown }: { teardown?: string }): Teardown | undefined {
  return teardown === undefined ? undefined : (JSON.parse(teardown) as Teardown);
}

export function nextCommand({ state }: Teardown): string {
  if (state === 'kept') return '`pcloud bootstrap` brings it back with its data.';
  return `Finish that with \`pcloud destroy${state === 'deleting' ? ' --delete-data' : ''}\`.`;
}
