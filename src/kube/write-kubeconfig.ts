import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { isMap, isSeq, parseDocument, type Document } from 'yaml';
import { PcloudError } from '../model/errors.ts';
import type { Route } from '../model/route.ts';
import { candidateFiles, readKubeconfig, routeExtension, type KubeconfigChoice } from './kubeconfig.ts';

export interface NewContext {
  name: string;
  server: string;
  /** Base64, as in a kubeconfig. */
  caData: string;
  tlsServerName?: string;
  token: string;
  route?: Route;
}

type Section = 'clusters' | 'users' | 'contexts';

/**
 * Adds or renews a context, and makes it the current one if there is none. Its cluster and user are named after
 * the cluster's CA too, so that another cluster's credential is never overwritten.
 */
export async function saveContext(choice: KubeconfigChoice, context: NewContext): Promise<void> {
  const { name, caData, token } = context;
  const entry = entryName(name, caData);
  const { file, anyIsCurrent } = await checkContextName(choice, name);
  edit(file, (config) => {
    put(config, 'clusters', entry, clusterFields(context));
    put(config, 'users', entry, { token });
    put(config, 'contexts', name, { cluster: entry, user: entry });
    if (!anyIsCurrent) config.set('current-context', name);
  });
}

export function clusterFields({ server, caData, tlsServerName, route }: NewContext): object {
  return {
    server,
    'certificate-authority-data': caData || undefined,
    'tls-server-name': tlsServerName,
    extensions: route && [{ name: routeExtension, extension: route }],
  };
}

/** Refuses a name that a context of another making has, and gives the file that kubectl would write to. */
export async function checkContextName(
  choice: KubeconfigChoice,
  name: string,
): Promise<{ file: string; anyIsCurrent: boolean }> {
  const { file, entry, anyIsCurrent } = await findContext(choice, name);
  if (entry === undefined || isOurs(name, entry)) return { file, anyIsCurrent };
  throw new PcloudError(
    'already-exists',
    `${file} has a context "${name}" that pcloud did not make`,
    `Choose another name for the cluster, or run: kubectl config rename-context ${name} ${name}-old`,
  );
}

/** Leaves alone a context that `saveContext` did not make. */
export async function removeContext(choice: KubeconfigChoice, name: string): Promise<void> {
  const { file, entry } = await findContext(choice, name);
  if (entry === undefined || !isOurs(name, entry)) return;
  edit(file, (config) => {
    drop(config, 'contexts', name);
    const { contexts } = config.toJS() as { contexts: { context?: Record<string, string> }[] };
    for (const kind of ['cluster', 'user'] as const) {
      if (!contexts.some(({ context }) => context?.[kind] === entry)) drop(config, `${kind}s`, entry);
    }
    if (config.get('current-context') === name) config.set('current-context', '');
  });
}

export function entryName(name: string, caData: string): string {
  return `${name}-${createHash('sha256').update(caData, 'base64').digest('hex').slice(0, 8)}`;
}

function isOurs(name: string, entry: string): boolean {
  return entry.startsWith(name) && /^-[0-9a-f]{8}$/.test(entry.slice(name.length));
}

async function findContext(
  choice: KubeconfigChoice,
  name: string,
): Promise<{ file: string; entry?: string; anyIsCurrent: boolean }> {
  const files = candidateFiles(choice);
  const configs = await Promise.all(files.map(readKubeconfig));
  const contexts = configs.map((config) => config?.contexts?.find((each) => each.name === name));
  const holder = contexts.findIndex(Boolean);
  return {
    file: files[holder] ?? files[configs.findIndex(Boolean)] ?? files.at(-1)!,
    entry: contexts[holder] && (contexts[holder].context?.cluster ?? ''),
    anyIsCurrent: configs.some((config) => config?.['current-context']),
  };
}

/** Synchronous, so that clusters that are set up side by side cannot lose each other's entries. */
function edit(file: string, change: (config: Document) => void): void {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const config: Document = parseDocument(text, { uniqueKeys: false, compat: 'yaml-1.1' });
  if (!isMap(config.contents)) config.contents = config.createNode({ apiVersion: 'v1', kind: 'Config' });
  change(config);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, config.toString({ lineWidth: 0 }), { mode: 0o600 });
}

/** Keeps what the user added to the entry, such as a namespace. */
function put(config: Document, section: Section, name: string, fields: object): void {
  const key = section.slice(0, -1);
  if (!isSeq(config.get(section))) config.set(section, config.createNode([]));
  if (indexOf(config, section, name) < 0) config.addIn([section], config.createNode({ name }));
  const path = [section, indexOf(config, section, name), key];
  for (const [field, value] of Object.entries(fields)) {
    if (value !== undefined) config.setIn([...path, field], config.createNode(value));
    else if (config.hasIn([...path, field])) config.deleteIn([...path, field]);
  }
}

function drop(config: Document, section: Section, name: string): void {
  const index = indexOf(config, section, name);
  if (index >= 0) config.deleteIn([section, index]);
}

function indexOf(config: Document, section: Section, name: string): number {
  const list = config.get(section);
  return isSeq(list) ? list.items.findIndex((item) => isMap(item) && item.get('name') === name) : -1;
}
