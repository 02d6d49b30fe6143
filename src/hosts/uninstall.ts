import type { Role } from '../model/machines.ts';
import type { Machine } from '../ssh/machine.ts';
import { quoteWords } from '../ssh/quote.ts';
import { configFolder, dataFolder, paths, unitFileOf, unitOf } from './paths.ts';
import { runAsRoot } from './script.ts';
import { restartService } from './service.ts';

export interface Uninstallation {
  role: Role;
  /** Whether the datastore, certificates and config go too. With them the node can come back as it was. */
  forget: boolean;
  /** The folder whose Longhorn data is deleted. */
  deleteVolumesIn?: string;
}

// Containers outlive k3s on purpose, so they are found by their shims.
const stopContainers = `family_of() {
  echo "$1"
  for child in $(cat /proc/"$1"/task/*/children 2>/dev/null); do family_of "$child"; done
}
data=$(readlink -m ${dataFolder}/data)
for process in /proc/[0-9]*; do
  case $(readlink "$process/exe" 2>/dev/null) in
    "$data"/*/bin/containerd-shim*) kill -9 $(family_of "\${process#/proc/}") 2>/dev/null || true ;;
  esac
done
`;

// Deleting a folder with a volume or share still mounted below it would delete the files on that.
// The kernel lists a mount by its real path, and the kubelet's folder is often a link to a larger disk.
const unmount = `kubelet=$(readlink -m /var/lib/kubelet)
mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r mount; do
    case $mount in /run/k3s/* | /run/netns/cni-* | "$kubelet"/*) printf '%s\\n' "$mount" ;; esac
  done | sort -r
}
mounts | while read -r mount; do umount "$mount" || umount -f "$mount" || true; done
if [ -n "$(mounts)" ]; then echo "still mounted: $(mounts)" >&2; exit 1; fi
`;

const resetNetwork = `for link in cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0; do
  ip link delete $link 2>/dev/null || true
done
for tables in iptables ip6tables; do
  if rules=$($tables-save 2>/dev/null) && echo "$rules" | grep -q KUBE-; then
    printf '%s\\n' "$rules" | grep -Ev 'KUBE-|CNI-|FLANNEL|flanneld' | $tables-restore || true
  fi
done
`;

/** Keeps a running k3s from ever starting again: a server that has been taken out of etcd would rejoin. */
export async function retireK3s(machine: Machine, role: Role, signal: AbortSignal): Promise<void> {
  const script = `systemctl disable ${unitOf(role)}\nif binary=$(command -v k3s); then rm -f "$binary"; fi\n`;
  await runAsRoot(machine, 'retire k3s', script, { signal });
}

/** Also undoes k3s's own install script. pcloud's settings go last, so an interrupted run finds the host again. */
export async function uninstallK3s(
  machine: Machine,
  { role, forget, deleteVolumesIn }: Uninstallation,
  signal: AbortSignal,
): Promise<void> {
  const unitFile = unitFileOf(role);
  const script = [
    `if [ -f ${unitFile} ]; then systemctl disable ${unitOf(role)}; systemctl stop ${unitOf(role)}; fi`,
    stopContainers,
    unmount,
    resetNetwork,
    `for folder in /usr/local/bin /opt/bin; do
  for tool in kubectl crictl ctr; do
    case $(readlink $folder/$tool) in k3s | */k3s) rm -f $folder/$tool ;; esac
  done
  rm -f $folder/k3s $folder/k3s-killall.sh $folder/${unitOf(role)}-uninstall.sh
done
rm -f ${unitFile} ${unitFile}.env
systemctl daemon-reload
rm -rf /run/k3s /run/flannel /var/lib/cni`,
    deleteVolumesIn && deleteVolumes(deleteVolumesIn),
    // Each of these may be a disk of its own. `storage` holds the volumes of a stock k3s.
    forget &&
      `for folder in /var/lib/kubelet ${dataFolder}/agent ${dataFolder}/data ${dataFolder}/server; do
  [ ! -d $folder ] || find $folder/ -xdev -mindepth 1 -delete
  rmdir $folder 2>/dev/null || true
done
rm -rf ${paths.modules} ${paths.multipath} /etc/rancher/node ${configFolder}`,
  ];
  await runAsRoot(machine, 'remove k3s', script.filter(Boolean).join('\n'), { signal });
}

/** Gives an adopted k3s back as it was, with its own load balancer, ingress and storage. */
export async function releaseK3s(machine: Machine, role: Role, signal: AbortSignal): Promise<void> {
  const script = `: >${paths.restartPending}\nrm -f ${paths.settings} ${paths.pinned}\n`;
  await runAsRoot(machine, "remove pcloud's settings", script, { signal });
  await restartService(machine, role, signal);
}

/** The folder may hold other things too. */
function deleteVolumes(folder: string): string {
  const entries = [
    'replicas',
    'backing-images',
    'engine-binaries',
    'unix-domain-socket',
    'longhorn-disk.cfg',
  ];
  return `rm -rf ${quoteWords(entries.map((entry) => `${folder}/${entry}`))}`;
}
