import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ServerChannel } from 'ssh2';
import {
  accessLevel,
  cleanName,
  fail,
  findRepo,
  guard,
  READ,
  repoPath,
  save,
  state,
  WRITE,
} from './state.ts';
import type { User } from './state.ts';

const git = (name: string, ...args: string[]) =>
  execFileSync('git', args, { cwd: repoPath(name), encoding: 'utf8' }).trim();

export const branches = (name: string) =>
  git(name, 'branch', '--format=%(refname:short)').split('\n').filter(Boolean);
export const defaultBranch = (name: string) => git(name, 'symbolic-ref', '--short', 'HEAD');

export function createRepo(name: string, owner: User | undefined, isPrivate: boolean, description = '') {
  if (!/^[\w./-]+$/.test(name)) {
    fail('repo can only contain letters, numbers, hyphens, underscores, periods, and slashes');
  }
  guard('only_admins_create_repos', owner?.admin === false);
  guard('repos_start_private', !isPrivate);
  if (findRepo(name)) fail('repository already exists');
  execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=master', repoPath(name)]);
  state.repos.push({
    name: cleanName(name),
    owner: owner?.id ?? 1,
    private: isPrivate,
    description,
    collaborators: {},
  });
  save();
}

export async function serveGit(
  service: string,
  name: string,
  user: User | undefined,
  channel: ServerChannel,
) {
  const pushing = service === 'git-receive-pack';
  if (accessLevel(user, name) < (pushing ? WRITE : READ)) fail('you are not authorized to do this');
  if (!findRepo(name)) {
    if (!pushing) fail('invalid repo');
    createRepo(name, user, false);
  }

  const child = spawn('git', ['-c', 'uploadpack.allowFilter=true', service.slice('git-'.length), '.'], {
    cwd: repoPath(name),
  });
  channel.pipe(child.stdin).on('error', () => channel.resume());
  child.stdout.pipe(channel, { end: false });
  child.stderr.pipe(channel.stderr, { end: false });
  channel.on('close', () => child.kill('SIGKILL'));
  const [status] = await once(child, 'close');
  if (status !== 0) fail('something went wrong');
  if (pushing) repairHead(name);
}

function repairHead(name: string) {
  const existing = branches(name);
  if (existing.length === 0) fail('something went wrong');
  if (existing.includes(defaultBranch(name))) return;
  const branch = existing.find((each) => each === 'main' || each === 'master') ?? existing[0];
  git(name, 'symbolic-ref', 'HEAD', `refs/heads/${branch}`);
}
