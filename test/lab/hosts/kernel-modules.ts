import { Failure, parseFlags, type StandIn } from './call.ts';

const modules =
  'br_netfilter cifs dm_crypt dm_multipath iscsi_tcp nf_conntrack nfs nfsv4 overlay vxlan'.split(' ');

export const modprobe: StandIn = (call) => {
  const { flags, words } = parseFlags(call, 'all,a quiet,q dry-run,n verbose,v');
  // Without --all, the later words are the module's parameters.
  for (const word of flags.all ? words : words.slice(0, 1)) {
    const name = word.replaceAll('-', '_');
    if (!modules.includes(name))
      throw new Failure(`modprobe: FATAL: Module ${word} not found in directory /lib/modules`);
    if (flags['dry-run']) continue;
    if (!call.isRoot)
      throw new Failure(`modprobe: ERROR: could not insert '${name}': Operation not permitted`);
    call.host.disk.makeFolder(`/sys/module/${name}`);
  }
};

export const lsmod: StandIn = ({ host, print }) => {
  print('Module                  Size  Used by');
  for (const name of host.disk.list('/sys/module')) print(`${name.padEnd(22)} 16384  0`);
};
