import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { checkValues } from '../../formats/values.ts';
import { kubeconfigText } from '../../kube/shared-access.ts';
import { removeContext } from '../../kube/write-kubeconfig.ts';
import { routeSchema, type Route } from '../../model/route.ts';
import { memberFolders } from '../../store/folders.ts';
import type { Fleet } from './fleet.ts';

const ownContextFile = 'own-context';

async function folderOf(fleet: Fleet, name: string): Promise<string> {
  const folder = memberFolders(fleet.hub.marker.id, fleet.repoOf(name)).config;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/**
 * Writes a member's credential as a kubeconfig, which Helm needs and which still works while git is down.
 * It takes known fields only, so that nothing in git can make this machine run a program.
 */
export async function writeKubeconfig(
  fleet: Fleet,
  name: string,
  credential: Record<string, string>,
): Promise<string> {
  const file = join(await folderOf(fleet, name), 'kubeconfig');
  const route = routeFromHere(name, credential.route);
  const { server = '', caData = '', token = '', tlsServerName, proxyUrl, skipTlsVerify } = credential;
  const text = kubeconfigText(
    { name, server, caData, tlsServerName, token, route },
    { 'proxy-url': proxyUrl, 'insecure-skip-tls-verify': skipTlsVerify === 'true' || undefined },
  );
  if (!existsSync(file) || (await readFile(file, 'utf8')) !== text)
    await writeFileAtomic(file, text, { mode: 0o600 });
  return file;
}

/** The bastion's key file is that of whoever added the member. Other operators log in as their ssh does. */
function routeFromHere(name: string, text = '{}'): Route {
  const route = JSON.parse(text) as Route;
  checkValues(route, routeSchema, `the route to ${name}`);
  if (route.bastion?.identityFile && !existsSync(route.bastion.identityFile))
    delete route.bastion.identityFile;
  return route;
}

/** Notes that the operator's own kubeconfig is about to get a context for this member. */
export async function noteOwnContext(fleet: Fleet, name: string): Promise<void> {
  await writeFile(join(await folderOf(fleet, name), ownContextFile), name);
}

/** Deletes what this machine keeps of every cluster that is not one of `members`, and returns their names. */
export async function purgeAllBut(fleet: Fleet, members: string[]): Promise<string[]> {
  const { marker, job } = fleet.hub;
  const parents = Object.values(memberFolders(marker.id)).filter((folder) => existsSync(folder));
  const repos = new Set((await Promise.all(parents.map((folder) => readdir(folder)))).flat());
  const prefix = fleet.repoOf('');
  const names = [...repos].filter((repo) => repo.startsWith(prefix)).map((repo) => repo.slice(prefix.length));
  const stale = names.filter((name) => !members.includes(name));
  for (const name of job.dryRun ? [] : stale) {
    const { config, cache } = memberFolders(marker.id, fleet.repoOf(name));
    if (existsSync(join(config, ownContextFile))) await removeContext(job, name);
    for (const folder of [cache, config]) await rm(folder, { recursive: true, force: true });
  }
  return stale;
}
