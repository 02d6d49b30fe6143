import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../setup/prerequisites.js';
import type { Host } from './host.ts';
import { user } from './operating-system.ts';

export const rootView = '/.lab/root';

/**
 * The bubblewrap flags that make a host. It has its disk twice: at / for the ordinary user, who can write
 * only at home and in /tmp, and writable at `rootView`, which is / for root.
 */
export function sandboxFlags(host: Host): string[] {
  const { disk, folder, commons, world } = host;
  // sshd runs as the ordinary user, and admits only those who share its ID.
  const passwd = join(folder, 'passwd');
  writeFileSync(
    passwd,
    `${user}:x:1000:1000::/home/${user}:/bin/bash\nroot:x:1000:1000::/root:/.lab/programs/root-shell\n`,
  );
  const libraries = ['/usr/lib', '/usr/lib64', '/usr/libexec', '/usr/share'];
  for (const path of libraries) disk.makeFolder(path);
  const labFiles = {
    usr: '/usr',
    real: commons.realPrograms.folder,
    programs: join(world.paths.bundles, 'host-programs'),
    openssh: join(realpathSync(findProgram('sshd')!), '../..'),
    kubectl: realpathSync(findProgram('kubectl')!),
  };
  const mounts = (root: string) => [
    ...['--proc', `${root}/proc`, '--dev', `${root}/dev`, '--tmpfs', `${root}/.lab`],
    ...libraries.flatMap((path) => ['--ro-bind-try', path, root + path]),
    ...Object.entries(labFiles).flatMap(([name, path]) => ['--ro-bind', path, `${root}/.lab/${name}`]),
    ...['--bind', host.sharedFolder, `${root}/.lab/host`],
  ];
  return [
    ...['--unshare-user', '--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL', '--unshare-pid'],
    ...['--unshare-uts', '--hostname', host.hostname, '--chdir', '/'],
    ...['--ro-bind', disk.folder, '/', '--ro-bind', passwd, '/etc/passwd'],
    ...['/home', '/tmp', '/var/tmp'].flatMap((path) => ['--bind', disk.at(path), path]),
    ...mounts(''),
    ...['--bind', disk.folder, rootView],
    ...mounts(rootView),
  ];
}
