import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseArgs } from 'node:util';
import { branches, createRepo, defaultBranch } from './repos.ts';
import {
  accessLevel,
  cleanName,
  configuredAdminKeys,
  fail,
  findRepo,
  findUser,
  guard,
  keyHolder,
  levels,
  parseKey,
  READ,
  repoPath,
  save,
  setting,
  state,
  WRITE,
} from './state.ts';
import type { User } from './state.ts';

const DUPLICATE = 'duplicate key value violates table constraint';
const NO_ROWS = 'sql: no rows in result set';

const options = {
  key: { type: 'string', short: 'k' },
  admin: { type: 'boolean', short: 'a' },
  private: { type: 'boolean', short: 'p' },
  description: { type: 'string', short: 'd' },
  all: { type: 'boolean' },
} as const;

interface Call {
  caller: User | undefined;
  args: string[];
  flags: { key?: string; admin?: boolean; private?: boolean; description?: string };
  warn(line: string): void;
}

const describe = (user: User | undefined) =>
  user
    ? [
        `Username: ${user.name}`,
        `Admin: ${user.admin}`,
        'Public keys:',
        ...user.keys.map((key) => `  ${key}`),
      ]
    : fail('user not found');

function freeKey(text: string) {
  const key = parseKey(text) ?? fail('ssh: no key found');
  return keyHolder(key) ? fail(DUPLICATE) : key;
}

function freeUserName(name: string) {
  if (!/^[a-z]/i.test(name)) fail('username must start with a letter');
  if (!/^[a-z0-9-]+$/i.test(name)) fail('username can only contain letters, numbers, and hyphens');
  return findUser(name) ? fail(DUPLICATE) : name.toLowerCase();
}

function renameUser(user: User, name: string) {
  guard('users_keep_their_names', user.keys.length > 0);
  user.name = freeUserName(name);
}

function openRepo({ caller, args: [name] }: Call, level: number, missing = 'repository not found') {
  if (accessLevel(caller, name) < READ) fail('repository not found');
  if (accessLevel(caller, name) < level) fail('unauthorized');
  return findRepo(name) ?? fail(missing);
}

const commands: Record<string, (call: Call) => string[] | void> = {
  info: ({ caller }) => describe(caller),
  'set-username'({ caller, args: [name] }) {
    renameUser(caller ?? fail('user not found'), name);
  },
  'pubkey add'({ caller, args }) {
    (caller ?? fail('user not found')).keys.push(freeKey(args.join(' ')));
  },
  'settings anon-access': () => [setting('ANON_ACCESS') ?? 'read-only'],
  'settings allow-keyless': () => [setting('ALLOW_KEYLESS') ?? 'true'],

  'user info': ({ args: [name] }) => describe(findUser(name)),
  'user list': () => state.users.map((user) => user.name).sort(),
  'user create'({ args: [name], flags }) {
    const keys = flags.key ? [freeKey(flags.key)] : [];
    state.users.push({ name: freeUserName(name), id: ++state.lastId, admin: flags.admin ?? false, keys });
  },
  'user set-username'({ args: [name, newName] }) {
    const user = findUser(name);
    if (user) renameUser(user, newName);
  },
  'user add-pubkey'({ args: [name, ...key] }) {
    (findUser(name) ?? fail(NO_ROWS)).keys.push(freeKey(key.join(' ')));
  },
  'user remove-pubkey'({ args: [name, ...key] }) {
    const user = findUser(name);
    if (user) user.keys = user.keys.filter((each) => each !== parseKey(key.join(' ')));
  },
  'user delete'({ args: [name] }) {
    const user = findUser(name) ?? fail(NO_ROWS);
    if (state.repos.some((repo) => repo.owner === user.id)) fail('database is locked (5) (SQLITE_BUSY)');
    state.users = state.users.filter((each) => each !== user);
  },

  'repo list': ({ caller }) =>
    state.repos.map((repo) => repo.name).filter((name) => accessLevel(caller, name) >= READ),
  'repo create'({ caller, args: [name], flags, warn }) {
    if (accessLevel(caller, name) < WRITE) fail('unauthorized');
    createRepo(name, caller, flags.private ?? false, flags.description);
    warn(`Created repository ${cleanName(name)}`);
    return [`${setting('SSH_PUBLIC_URL') ?? 'ssh://localhost:23231'}/${cleanName(name)}.git`];
  },
  'repo delete'(call) {
    const repo = openRepo(call, WRITE);
    guard(
      'shared_repos_stay',
      state.users.some((user) => user.id in repo.collaborators),
    );
    state.repos = state.repos.filter((each) => each !== repo);
    rmSync(repoPath(repo.name), { recursive: true });
  },
  'repo info'(call) {
    const repo = openRepo(call, READ);
    const existing = branches(repo.name);
    const head = defaultBranch(repo.name);
    if (!existing.includes(head)) fail('reference does not exist');
    return [
      'Project Name:',
      `Repository: ${repo.name}`,
      `Description: ${repo.description}`.trim(),
      `Private: ${repo.private}`,
      'Hidden: false',
      'Mirror: false',
      `Owner: ${state.users.find((user) => user.id === repo.owner)?.name}`,
      `Default Branch: ${head}`,
      'Branches:',
      ...existing.map((branch) => `  - ${branch}`),
    ];
  },
  'repo private'(call) {
    if (call.args.length === 1) return [String(openRepo(call, READ, NO_ROWS).private)];
    const repo = openRepo(call, WRITE);
    guard('repos_stay_private', call.args[1] !== 'true');
    repo.private = call.args[1] === 'true';
  },
  'repo rename'(call) {
    const repo = openRepo(call, WRITE);
    const name = cleanName(call.args[1]);
    if (existsSync(repoPath(name))) fail('repository already exists');
    guard('repos_keep_their_names', true);
    mkdirSync(dirname(repoPath(name)), { recursive: true });
    renameSync(repoPath(repo.name), repoPath(name));
    repo.name = cleanName(name);
  },
  'repo description'(call) {
    if (call.args.length === 1) return [openRepo(call, READ, NO_ROWS).description];
    openRepo(call, WRITE).description = call.args.slice(1).join(' ');
  },
  'repo branch list': (call) => branches(openRepo(call, READ).name),
  'repo collab add'(call) {
    const [, name, level = 'read-write'] = call.args;
    if (!levels.includes(level)) fail('invalid access level');
    const { collaborators } = openRepo(call, Math.max(WRITE, levels.indexOf(level)));
    const user =
      findUser(name) ?? fail('constraint failed: NOT NULL constraint failed: collabs.user_id (1299)');
    if (user.id in collaborators) fail('collaborator already exists');
    collaborators[user.id] = levels.indexOf(level);
  },
  'repo collab remove'(call) {
    const { collaborators } = openRepo(call, WRITE);
    const user = findUser(call.args[1]);
    if (!user || !(user.id in collaborators)) fail(NO_ROWS);
    delete collaborators[user.id];
  },
  'repo collab list'(call) {
    if (call.caller?.admin && !findRepo(call.args[0])) return [];
    const { collaborators } = openRepo(call, WRITE);
    return state.users.filter((user) => user.id in collaborators).map((user) => user.name);
  },
};

/** Returns the lines of output. */
export function runCommand(words: string[], key: string | undefined, warn: Call['warn']): string[] {
  const path = [3, 2, 1].map((length) => words.slice(0, length)).find((each) => each.join(' ') in commands);
  if (!path) {
    // The real server answers a mistyped subcommand with its help, and succeeds.
    return ['repo', 'user', 'settings'].includes(words[0])
      ? ['Usage:']
      : fail(`unknown command "${words[0]}"`);
  }
  const caller = keyHolder(key);
  const isAdmin = caller?.admin || configuredAdminKeys.includes(key ?? '');
  if (['user', 'settings'].includes(path[0]) && !isAdmin) fail('unauthorized');

  const { values, positionals } = parseArgs({
    args: words.slice(path.length),
    options,
    allowPositionals: true,
  });
  const lines = commands[path.join(' ')]({ caller, args: positionals, flags: values, warn });
  save();
  return lines ?? [];
}
