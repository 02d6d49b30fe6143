import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../setup/prerequisites.js';

/** What a minimal server has. A host gets those that this machine has under /usr. */
const names =
  `[ awk base64 basename bash cat chgrp chmod chown cksum cmp comm cp curl cut date dd df diff dirname
  du echo env expr false find findmnt flock free getent grep gzip head hostname id install ip kill ln ls mkdir
  mkfifo mktemp mount mv nohup nproc od paste pgrep printenv printf ps pwd readlink realpath rm rmdir sed seq
  setsid sh sha256sum sleep sort ss stat sync tac tail tar tee test timeout touch tr true truncate umount uname
  uniq unshare wc which whoami xargs`.split(/\s+/);

/** Fills `folder` with links that work on a host, where this machine's /usr is /.lab/usr. */
export function linkRealPrograms(folder: string) {
  mkdirSync(folder);
  const found = names.flatMap((name) => {
    const path = findProgram(name, '/usr/bin:/usr/sbin');
    return path ? [{ name, path: realpathSync(path) }] : [];
  });
  for (const { name, path } of found) symlinkSync(join('/.lab', path), join(folder, name));
  return { folder, names: found.map(({ name }) => name) };
}
