import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// The package's index loads every generated API class, which takes longer than most commands do.
import { newClusters, newUsers } from '@kubernetes/client-node/dist/config_types.js';
import type { Cluster, User } from '@kubernetes/client-node/dist/config_types.js';
import { parse, YAMLParseError } from 'yaml';
import { messageOf, PcloudError } from '../model/errors.ts';
import type { Route } from '../model/route.ts';

export interface KubeconfigChoice {
  kubeconfig?: string;
  context?: string;
}

/** One context of the merged kubeconfig, with every path made absolute. */
export interface ClusterAccess {
  files: string[];
  context: string;
  namespace?: string;
  cluster: Cluster;
  route: Route;
  user: User & { tokenFile?: string; impersonateGroups?: string[] };
}

interface Entry {
  name: string;
  context?: { cluster?: string; user?: string; namespace?: string };
  cluster?: { extensions?: { name: string; extension?: unknown }[] };
  user?: { tokenFile?: string; 'as-groups'?: string[] };
}
type Section = 'contexts' | 'clusters' | 'users';
type KubeconfigFile = Partial<Record<Section, Entry[]>> & { 'current-context'?: string; folder: string };

export const routeExtension = 'pcloud';

const HINT = 'Choose a cluster with --kubeconfig and --context, as you would for kubectl.';

/** As in kubectl: missing files of a list are skipped, and the first file to define a name wins. */
export async function loadClusterAccess(choice: KubeconfigChoice): Promise<ClusterAccess> {
  const files = candidateFiles(choice);
  const configs = (await Promise.all(files.map(readKubeconfig))).filter((config) => config !== undefined);
  const invalid = (cause: string): PcloudError =>
    new PcloudError('invalid-input', `${cause} in ${files.join(', ')}`, HINT);
  if (configs.length === 0) throw invalid('there is no kubeconfig');

  const entries = (section: Section): (Entry & { folder: string })[] =>
    configs.flatMap((config) => (config[section] ?? []).map((each) => ({ ...each, folder: config.folder })));
  const find = (section: Section, name = ''): Entry & { folder: string } => {
    const entry = entries(section).find((each) => each.name === name);
    if (entry) return entry;
    const names = entries(section).map((each) => each.name);
    throw invalid(`"${name}" is not one of the ${section} (${names.join(', ') || 'none'})`);
  };

  const context = choice.context || configs.map((config) => config['current-context']).find(Boolean);
  if (!context) throw invalid('no current context is set');
  const names = find('contexts', context).context;
  const clusterEntry = find('clusters', names?.cluster);
  const [cluster] = newClusters([clusterEntry], { onInvalidEntry: 'filter' });
  if (!cluster || !/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw invalid(`cluster "${clusterEntry.name}" has no valid server URL`);
  }
  return {
    files,
    context,
    namespace: names?.namespace,
    cluster: { ...cluster, caFile: cluster.caFile && resolve(clusterEntry.folder, cluster.caFile) },
    route: clusterEntry.cluster?.extensions?.find(({ name }) => name === routeExtension)?.extension ?? {},
    user: names?.user ? userOf(find('users', names.user)) : { name: 'anonymous' },
  };
}

export function candidateFiles({ kubeconfig }: KubeconfigChoice): string[] {
  const listed = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed.map((file) => resolve(file)) : [join(homedir(), '.kube', 'config')];
}

export async function readKubeconfig(file: string): Promise<KubeconfigFile | undefined> {
  try {
    const text = await readFile(file, 'utf8');
    const config = parse(text, { uniqueKeys: false, logLevel: 'error' }) as Partial<KubeconfigFile> | null;
    const sections = [config?.contexts, config?.clusters, config?.users];
    if (typeof config !== 'object' || !sections.every((section) => Array.isArray(section ?? []))) {
      throw new Error('it is not a kubeconfig');
    }
    return { ...config, folder: dirname(file) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    // The parser's own message quotes the file, credentials included.
    const cause =
      error instanceof YAMLParseError ? `bad YAML on line ${error.linePos?.[0].line}` : messageOf(error);
    throw new PcloudError('invalid-input', `cannot read ${file}: ${cause}`, HINT);
  }
}

function userOf(entry: Entry & { folder: string }): ClusterAccess['user'] {
  const user = newUsers([entry])[0]!;
  const absolute = (path?: string): string | undefined => path && resolve(entry.folder, path);
  const exec = user.exec as { command?: string } | undefined;
  return {
    ...user,
    certFile: absolute(user.certFile),
    keyFile: absolute(user.keyFile),
    tokenFile: absolute(entry.user?.tokenFile),
    impersonateGroups: entry.user?.['as-groups'],
    exec: exec?.command?.includes('/') ? { ...exec, command: absolute(exec.command) } : exec,
  };
}
