// What a test holds of the clusters and hosts that it has added to a lab.
import type { ClusterDescription, HostDescription, SiteDescription } from '../sites/options.ts';
import { call } from './ask.ts';

export type LabCluster = ReturnType<typeof clusterHandle>;
export type LabSite = ReturnType<typeof siteHandle>;
export type LabHost = ReturnType<typeof hostHandle>;

export function clusterHandle(socket: string, cluster: ClusterDescription) {
  const action = (method: string) => (): Promise<void> => call(socket, method, cluster.context);
  return { ...cluster, stop: action('stop'), start: action('start'), remove: action('remove') };
}

export function siteHandle(socket: string, site: SiteDescription) {
  return {
    ...site,
    hosts: site.hosts.map((host) => hostHandle(socket, host)),
    bastion: site.bastion && hostHandle(socket, site.bastion),
  };
}

function hostHandle(socket: string, host: HostDescription) {
  const action = (method: string) => (): Promise<void> => call(socket, method, host.name);
  return {
    ...host,
    powerOff: action('powerOff'),
    powerOn: action('powerOn'),
    reinstall: action('reinstall'),
    changeHostKey: action('changeHostKey'),
    read: (path: string): Promise<string | undefined> => call(socket, 'read', host.name, path),
    run: (script: string): Promise<{ stdout: string; stderr: string; exitCode: number }> =>
      call(socket, 'run', host.name, script),
    commands: (): Promise<string[]> => call(socket, 'commands', host.name),
  };
}
