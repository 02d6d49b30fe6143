import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dnsIp } from '../layout.ts';
import type { Host } from './host.ts';
import { addPackage, basePackages } from './packages.ts';

export const user = 'admin';
export const rootPath = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

export const families = {
  debian: {
    release: { PRETTY_NAME: 'Debian GNU/Linux 13 (trixie)', ID: 'debian', VERSION_ID: '13' },
    programs: ['apt-get', 'dpkg-query', 'dpkg', 'systemctl', 'journalctl'],
    securePath: rootPath,
  },
  redhat: {
    release: {
      PRETTY_NAME: 'Rocky Linux 9.6 (Blue Onyx)',
      ID: 'rocky',
      ID_LIKE: 'rhel centos fedora',
      VERSION_ID: '9.6',
    },
    programs: ['dnf', 'yum', 'rpm', 'systemctl', 'journalctl'],
    // Without /usr/local/bin, where k3s goes.
    securePath: '/sbin:/bin:/usr/sbin:/usr/bin',
  },
  alpine: {
    release: { PRETTY_NAME: 'Alpine Linux v3.22', ID: 'alpine', VERSION_ID: '3.22.0' },
    programs: [],
    securePath: rootPath,
  },
};

const folders =
  `/.lab /dev /proc /tmp /run /sys /opt /root /home/${user} /var/lib /var/log /var/tmp /usr/local/bin
  /usr/local/sbin /etc/modules-load.d /etc/sysctl.d /etc/systemd/system`.split(/\s+/);

const sshdConfig = `HostKey /etc/ssh/ssh_host_ed25519_key
SshdSessionPath /.lab/openssh/libexec/sshd-session
SshdAuthPath /.lab/openssh/libexec/sshd-auth
Subsystem sftp internal-sftp
ListenAddress 0.0.0.0
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv PATH=/usr/local/bin:/usr/bin:/bin
`;

/** Fills an empty disk. */
export function installSystem(host: Host) {
  const { disk, options, commons, hostname } = host;
  const { release, programs } = families[options.family];
  for (const folder of folders) disk.makeFolder(folder);
  for (const name of ['bin', 'sbin', 'lib', 'lib64']) disk.link(`/${name}`, `usr/${name}`);
  const sudo = options.sudo === 'absent' ? [] : ['sudo'];
  for (const name of [...commons.realPrograms.names, ...programs, ...sudo])
    disk.addProgram(`/usr/bin/${name}`);
  for (const name of ['modprobe', 'lsmod']) disk.addProgram(`/usr/sbin/${name}`);

  const etc = {
    'os-release': Object.entries(release)
      .map(([key, value]) => `${key}="${value}"\n`)
      .join(''),
    hostname: `${hostname}\n`,
    hosts: `127.0.0.1 localhost\n127.0.1.1 ${hostname}\n`,
    'machine-id': `${randomBytes(16).toString('hex')}\n`,
    passwd: `root:x:0:0::/root:/bin/bash\n${user}:x:1000:1000::/home/${user}:/bin/bash\n`,
    group: `root:x:0:\n${user}:x:1000:\n`,
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    'resolv.conf': `nameserver ${dnsIp}\n`,
    'ssl/certs/ca-certificates.crt': readFileSync(commons.mirrorCaFile, 'utf8'),
    'ssh/sshd_config': sshdConfig,
  };
  for (const [name, content] of Object.entries(etc)) disk.write(`/etc/${name}`, content);

  const multipath = options.family === 'redhat' ? 'device-mapper-multipath' : 'multipath-tools';
  for (const name of [...basePackages, ...options.packages, ...(options.multipathd ? [multipath] : [])]) {
    addPackage(host, name, { isEnabled: true });
  }
}

/** What the kernel and early boot make anew. */
export function resetVolatileFiles({ disk, options }: Host) {
  for (const folder of ['/run', '/sys', '/tmp']) {
    for (const name of disk.list(folder)) disk.remove(`${folder}/${name}`);
  }
  disk.write('/sys/fs/cgroup/cgroup.controllers', 'cpuset cpu io memory hugetlb pids\n');
  if (options.family !== 'alpine') disk.makeFolder('/run/systemd/system');
  for (const file of disk.list('/etc/modules-load.d')) {
    const modules = disk.read(`/etc/modules-load.d/${file}`)!.match(/^[\w-]+/gm) ?? [];
    for (const name of modules) disk.makeFolder(`/sys/module/${name.replaceAll('-', '_')}`);
  }
}
