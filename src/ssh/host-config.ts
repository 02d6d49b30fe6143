import { userInfo } from 'node:os';
import { PcloudError } from '../model/errors.ts';
import type { SshHost } from '../model/route.ts';
import { askOpenSsh } from './openssh.ts';

/** How `ssh` would connect to a host. */
export interface HostConfig {
  hostName: string;
  port: number;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  /** Empty for no agent. */
  agentSocket?: string;
  /** The name under which known_hosts lists it. */
  knownAs: string;
  /** New keys go into the first. */
  userKnownHosts: string[];
  globalKnownHosts: string[];
  acceptsNewKeys: boolean;
  jumps: SshHost[];
  proxyCommand?: string;
}

export function sshArguments({ host, user, port, identityFile }: SshHost): string[] {
  return [
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', String(port)] : []),
    ...(identityFile ? ['-i', identityFile] : []),
    '--',
    host,
  ];
}

/** `ssh -G` applies Host, Match and Include, and connects to nothing. */
export async function readHostConfig(target: SshHost): Promise<HostConfig> {
  const { failed, stdout, stderr } = await askOpenSsh('ssh', ['-G', '-T', ...sshArguments(target)]);
  if (failed) {
    throw new PcloudError(
      'invalid-input',
      `ssh cannot work out how to reach ${target.host}: ${stderr}`,
      'Correct the host, or ~/.ssh/config.',
    );
  }
  const all = (key: string): string[] =>
    stdout.split('\n').flatMap((line) => (line.startsWith(`${key} `) ? line.slice(key.length + 1) : []));
  const one = (key: string): string | undefined => all(key).find((value) => value !== 'none');
  const [hostName, port, user] = [one('hostname')!, Number(one('port')), one('user')!];

  const { homedir, username } = userInfo();
  const tokens: Record<string, string> = {
    '%': '%',
    d: homedir,
    h: hostName,
    n: target.host,
    p: String(port),
    r: user,
    u: username,
  };
  const expand = (text: string): string =>
    text.replace(/%(.)/g, (token, name: string) => tokens[name] ?? token);
  const path = (text: string): string => expand(text.replace(/^~(?=\/)/, '%d'));
  // The list is printed with spaces between paths that may hold spaces themselves.
  const paths = (key: string): string[] => (one(key)?.split(/ (?=[/~])/) ?? []).map(path);
  const proxyCommand = one('proxycommand');
  return {
    hostName,
    port,
    user,
    identityFiles: all('identityfile').map(path),
    identitiesOnly: one('identitiesonly') === 'yes',
    agentSocket: agentSocketOf(all('identityagent').map(path)[0]),
    knownAs: one('hostkeyalias') ?? (port === 22 ? hostName : `[${hostName}]:${port}`),
    userKnownHosts: paths('userknownhostsfile'),
    globalKnownHosts: paths('globalknownhostsfile'),
    acceptsNewKeys: one('stricthostkeychecking') !== 'true',
    jumps: one('proxyjump')?.split(',').map(jumpHost) ?? [],
    proxyCommand: proxyCommand && expand(proxyCommand),
  };
}

function agentSocketOf(setting = 'SSH_AUTH_SOCK'): string {
  if (setting === 'none') return '';
  const variable = /^\$\{?(\w+)\}?$|^(SSH_AUTH_SOCK)$/.exec(setting);
  return variable ? (process.env[variable[1] ?? variable[2]!] ?? '') : setting;
}

function jumpHost(text: string): SshHost {
  const [, user, host = '', port] = /^(?:ssh:\/\/)?(?:(.+)@)?(\[.+\]|[^:]+)(?::(\d+))?/.exec(text) ?? [];
  return { host: host.replace(/^\[|\]$/g, ''), user, port: port ? Number(port) : undefined };
}
