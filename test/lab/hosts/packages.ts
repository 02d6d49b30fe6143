import type { Host } from './host.ts';

interface Package {
  programs?: string[];
  /** The program that has a service and a socket unit of its name. */
  daemon?: string;
}

const iscsi = { programs: ['iscsiadm'], daemon: 'iscsid' };
const multipath = { programs: ['multipath'], daemon: 'multipathd' };
const nfs = { programs: ['mount.nfs', 'mount.nfs4'] };
const deviceMapper = { programs: ['dmsetup'] };
export const basePackages = [
  'bash',
  'ca-certificates',
  'coreutils',
  'curl',
  'gawk',
  'grep',
  'tar',
  'util-linux',
];
const common = {
  ...Object.fromEntries(basePackages.map((name) => [name, {}])),
  cryptsetup: { programs: ['cryptsetup'] },
  'cifs-utils': { programs: ['mount.cifs'] },
  iptables: { programs: ['iptables'] },
};
const archives: Record<string, Record<string, Package>> = {
  debian: {
    ...common,
    'open-iscsi': iscsi,
    'nfs-common': nfs,
    dmsetup: deviceMapper,
    'multipath-tools': multipath,
  },
  redhat: {
    ...common,
    'iscsi-initiator-utils': iscsi,
    'nfs-utils': nfs,
    'device-mapper': deviceMapper,
    'device-mapper-multipath': multipath,
    'container-selinux': {},
  },
  alpine: common,
};

const recordOf = (name: string) => `/var/lib/packages/${name}`;
export const isInstalled = ({ disk }: Host, name: string) => disk.has(recordOf(name));
export const isInArchive = ({ options }: Host, name: string) =>
  Object.hasOwn(archives[options.family]!, name);

/** Returns the name of the package's service, if it has one. */
export function addPackage(host: Host, name: string, { isEnabled }: { isEnabled: boolean }) {
  const { disk, options } = host;
  if (!isInArchive(host, name)) throw new Error(`the lab has no package ${name} for ${options.family}`);
  const { programs = [], daemon } = archives[options.family]![name]!;
  disk.write(recordOf(name), '');
  for (const program of programs) disk.addProgram(`/usr/sbin/${program}`);
  if (!daemon) return undefined;
  disk.addProgram(`/usr/sbin/${daemon}`);
  // The host's /usr/lib is this machine's, so packaged units go to another folder that systemd reads.
  const unit = `/usr/local/lib/systemd/system/${daemon}`;
  disk.write(
    `${unit}.service`,
    `[Service]\nExecStart=/usr/sbin/${daemon}\n[Install]\nWantedBy=multi-user.target\n`,
  );
  disk.write(`${unit}.socket`, '[Socket]\n[Install]\nWantedBy=sockets.target\n');
  if (isEnabled)
    disk.link(`/etc/systemd/system/multi-user.target.wants/${daemon}.service`, `${unit}.service`);
  return `${daemon}.service`;
}
