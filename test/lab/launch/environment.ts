import { delimiter, dirname, join } from 'node:path';
import type { LabPaths } from '../layout.ts';
import { hostPath } from '../setup/prerequisites.js';

// These would lead a command to the user's own keys, repos, clusters or proxy.
const hostOnly = /^((SSH|GIT|HELM|SOPS|KUBE|XDG)\w*|\w+_PROXY|NODE_OPTIONS|LAB_ATTACH)$/i;

export function labEnvironment({ folder, home, kubeconfig }: LabPaths, programs: string) {
  const pcloud = join(import.meta.dirname, '../bin');
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !hostOnly.test(name))),
    PATH: [pcloud, programs, hostPath, dirname(process.execPath)].join(delimiter),
    HOME: home,
    USER: 'root',
    LOGNAME: 'root',
    KUBECONFIG: kubeconfig,
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_CACHE_HOME: join(home, '.cache'),
    XDG_DATA_HOME: join(home, '.local/share'),
    XDG_STATE_HOME: join(home, '.local/state'),
    LAB_FOLDER: folder,
  };
}
