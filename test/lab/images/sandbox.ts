import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dnsIp } from '../layout.ts';
import { findProgram } from '../setup/prerequisites.js';
import type { Launch } from './image.ts';

export const imageBin = '/opt/image';
const hostFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'];

/**
 * The start of a command line that runs a program as this container: in the pod's network, as its user,
 * with its volumes, and with nothing of the host but the system's programs and the given `files`.
 */
export function sandbox(launch: Launch, user: number, files: Record<string, string>): string[] {
  const { worker, container, securityContext } = launch;
  const { runAsUser = user, runAsGroup = 0, readOnlyRootFilesystem } = securityContext;
  const readOnly = { ...files, ...etcFiles(launch) };
  return [
    ...[findProgram('nsenter')!, `--net=${worker.network!.namespace}`, findProgram('bwrap')!],
    ...['--unshare-user', '--uid', String(runAsUser), '--gid', String(runAsGroup), '--cap-drop', 'ALL'],
    ...['--unshare-uts', '--hostname', worker.pod.metadata.name.slice(0, 63)],
    ...['--proc', '/proc', '--dev', '/dev', '--dir', '/tmp', '--chdir', container.workingDir ?? '/'],
    ...hostFolders.flatMap((folder) => ['--ro-bind-try', folder, folder]),
    ...Object.entries(readOnly).flatMap(([target, source]) => ['--ro-bind', source, target]),
    ...(container.volumeMounts ?? [])
      .toSorted((a, b) => a.mountPath.length - b.mountPath.length)
      .flatMap((mount) => bindVolume(launch, mount)),
    ...(readOnlyRootFilesystem ? ['--remount-ro', '/'] : []),
  ];
}

function bindVolume({ worker }: Launch, { name, mountPath, subPath = '', readOnly }: any): string[] {
  const { secret, configMap, projected, downwardAPI } = worker.pod.spec.volumes.find(
    (it) => it.name === name,
  );
  const source = join(worker.volumes.get(name)!, subPath);
  if (!existsSync(source)) mkdirSync(source, { recursive: true });
  return [
    readOnly || secret || configMap || projected || downwardAPI ? '--ro-bind' : '--bind',
    source,
    mountPath,
  ];
}

function etcFiles({ worker: { pod, folder, network } }: Launch): Record<string, string> {
  const search = `${pod.metadata.namespace}.svc.cluster.local svc.cluster.local cluster.local`;
  const contents = {
    'resolv.conf': `search ${search}\nnameserver ${dnsIp}\noptions ndots:5\n`,
    hosts: `127.0.0.1 localhost\n${network!.ip} ${pod.metadata.name}\n`,
    passwd: 'root:x:0:0:root:/root:/bin/sh\nnobody:x:65534:65534:nobody:/:/sbin/nologin\n',
  };
  return Object.fromEntries(
    Object.entries(contents).map(([name, content]) => {
      if (!existsSync(join(folder, name))) writeFileSync(join(folder, name), content);
      return [`/etc/${name}`, join(folder, name)];
    }),
  );
}
