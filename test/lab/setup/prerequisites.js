import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { SetupError } from './cache.js';

const sources = {
  micromamba: 'the conda-forge installer',
  go: 'Go 1.21 or later',
  git: 'package git',
  ssh: 'package openssh-client',
  'ssh-keygen': 'package openssh-client',
  bash: 'package bash',
  curl: 'package curl',
  ip: 'package iproute2',
  unshare: 'package util-linux',
  nsenter: 'package util-linux',
  flock: 'package util-linux',
  setpriv: 'package util-linux',
  mount: 'package mount',
};

export const namespaceFlags =
  '--user --map-root-user --net --mount --pid --fork --kill-child --mount-proc'.split(' ');

/** Ordinary users often lack the sbin folders, where `ip` lives. */
export const hostPath = [process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter);

export function findProgram(name, path = hostPath) {
  return path
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export function checkPrerequisites() {
  if (process.platform !== 'linux') throw new SetupError('the lab needs Linux');
  const missing = Object.keys(sources).filter((name) => !findProgram(name));
  if (missing.length > 0) {
    throw new SetupError(`install first: ${missing.map((name) => `${name} (${sources[name]})`).join(', ')}`);
  }
  const { status, stderr } = spawnSync('unshare', [...namespaceFlags, 'true'], { encoding: 'utf8' });
  if (status !== 0) {
    throw new SetupError(
      `the lab needs unprivileged user namespaces (${stderr.trim()}). See the sysctl settings ` +
        'user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns.',
    );
  }
}
