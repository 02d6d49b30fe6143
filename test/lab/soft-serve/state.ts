import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import ssh2 from 'ssh2';

export const levels = ['no-access', 'read-only', 'read-write', 'admin-access'];
export const [READ, WRITE, ADMIN] = [1, 2, 3];

export interface User {
  id: number;
  name: string;
  admin: boolean;
  keys: string[];
}

export interface Repo {
  name: string;
  owner: number;
  private: boolean;
  description: string;
  /** Access level by user ID. */
  collaborators: Record<number, number>;
}

export const setting = (name: string) => process.env[`SOFT_SERVE_${name}`] || undefined;
export const dataPath = resolve(setting('DATA_PATH') ?? 'data');
const stateFile = join(dataPath, 'stand-in.json');

export function parseKey(text: string) {
  const key = ssh2.utils.parseKey(text.trim());
  return key instanceof Error ? undefined : `${key.type} ${key.getPublicSSH().toString('base64')}`;
}

// Like the real server, this drops a bad line without a word.
export const configuredAdminKeys = (setting('INITIAL_ADMIN_KEYS') ?? '')
  .split('\n')
  .flatMap((line) => parseKey(existsSync(line) ? readFileSync(line, 'utf8') : line) ?? []);

export const isMigrated = existsSync(stateFile);
export const state: { lastId: number; users: User[]; repos: Repo[] } = isMigrated
  ? JSON.parse(readFileSync(stateFile, 'utf8'))
  : { lastId: 1, users: [{ id: 1, name: 'admin', admin: true, keys: [...configuredAdminKeys] }], repos: [] };

export function save() {
  mkdirSync(dataPath, { recursive: true });
  writeFileSync(`${stateFile}.new`, JSON.stringify(state));
  renameSync(`${stateFile}.new`, stateFile);
}

export function fail(message: string): never {
  throw new Error(message);
}

/** Stands in for one of the triggers in the chart's guards.sql, and only if the server was given it. */
export function guard(trigger: string, isBroken: boolean) {
  const sql = new URLSearchParams(setting('DB_DATA_SOURCE')?.split('?')[1]).getAll('_pragma').join('\n');
  const message = new RegExp(`TRIGGER ${trigger} [^]*?ABORT, '(.*?)'`).exec(sql)?.[1];
  if (message && isBroken) fail(`constraint failed: ${message} (1811)`);
}

export const cleanName = (name: string) =>
  posix
    .resolve('/', name)
    .replace(/\.git$/, '')
    .slice(1);
export const repoPath = (name: string) => join(dataPath, 'repos', `${cleanName(name)}.git`);
export const findRepo = (name: string) => state.repos.find((repo) => repo.name === cleanName(name));
export const findUser = (name: string) => state.users.find((user) => user.name === name.toLowerCase());
export const keyHolder = (key = '') => state.users.find((user) => user.keys.includes(key));

export function accessLevel(user: User | undefined, name: string) {
  const anonymous = levels.indexOf(setting('ANON_ACCESS') ?? 'read-only');
  const repo = findRepo(name);
  if (!user) return repo?.private ? 0 : anonymous;
  if (user.admin || repo?.owner === user.id) return ADMIN;
  if (!repo) return WRITE;
  if (user.id in repo.collaborators) return Math.max(repo.collaborators[user.id], anonymous);
  return repo.private ? 0 : READ;
}
