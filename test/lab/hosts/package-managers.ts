import { pause } from '../kube/waiting.ts';
import { type Call, Failure, parseFlags, type StandIn } from './call.ts';
import { addPackage, isInArchive, isInstalled } from './packages.ts';

const aptLists = '/var/lib/apt/lists/Packages';
const version = '1.0-1';

export const aptGet: StandIn = async (call) => {
  const { host } = call;
  const { flags, words } = parseFlags(
    call,
    'yes,y assume-yes quiet,q no-install-recommends no-upgrade option,o=',
  );
  const [verb, ...names] = words;
  if (verb !== 'update' && verb !== 'install') throw new Failure(`E: Invalid operation ${verb}`, 100);
  if (!call.isRoot)
    throw new Failure(
      'E: Unable to acquire the dpkg frontend lock (/var/lib/dpkg/lock-frontend), are you root?',
      100,
    );
  if (verb === 'update') {
    // An archive out of reach is only a warning to apt.
    if (!host.options.internet)
      return call.warn(
        'W: Some index files failed to download. They have been ignored, or old ones used instead.',
      );
    return host.disk.write(aptLists, '');
  }
  const missing = names.filter((name) => !isInstalled(host, name));
  // A new machine has no package lists.
  const unknown = missing.find((name) => !isInArchive(host, name) || !host.disk.has(aptLists));
  if (unknown) throw new Failure(`E: Unable to locate package ${unknown}`, 100);
  if (missing.length > 0 && !flags.yes && !flags['assume-yes'])
    throw new Failure('Do you want to continue? [Y/n] Abort.');
  await install(call, missing);
};

export const dnf: StandIn = async (call) => {
  const { host } = call;
  const { flags, words } = parseFlags(call, 'assumeyes,y quiet,q setopt=');
  const [verb, ...names] = words;
  if (verb !== 'install' && verb !== 'makecache') throw new Failure(`No such command: ${verb}.`);
  if (!call.isRoot)
    throw new Failure(
      'Error: This command has to be run with superuser privileges (under the root user on most systems).',
    );
  if (!host.options.internet) throw new Failure("Error: Failed to download metadata for repo 'baseos'");
  const missing = names.filter((name) => !isInstalled(host, name));
  const unknown = missing.filter((name) => !isInArchive(host, name));
  if (unknown.length > 0) throw new Failure(`Error: Unable to find a match: ${unknown.join(' ')}`);
  if (missing.length > 0 && !flags.assumeyes) throw new Failure('Is this ok [y/N]: Operation aborted.');
  await install(call, missing);
};

/** No service is started or enabled: Debian's open-iscsi leaves that to a socket, and Red Hat to the user. */
async function install({ host, signal, print }: Call, names: string[]) {
  if (names.length === 0) return;
  await pause(host.options.installSeconds, signal);
  if (signal.aborted) return;
  for (const name of names) {
    addPackage(host, name, { isEnabled: false });
    print(`Installed ${name} ${version}`);
  }
  host.systemd.reload();
}

export const dpkgQuery: StandIn = (call) => {
  const { flags, words } = parseFlags(call, 'show,W status,s list,l showformat,f=');
  const format = flags.status
    ? 'Package: ${Package}\nStatus: ${Status}\nVersion: ${Version}\n'
    : flags.list
      ? 'ii  ${Package} ${Version}\n'
      : (flags.showformat?.at(-1).replace(/^=/, '') ?? '${Package}\t${Version}\n');
  return query(
    call,
    words,
    (name) => call.warn(`dpkg-query: no packages found matching ${name}`),
    (name) => {
      const fields = {
        Package: name,
        'binary:Package': name,
        Version: version,
        Status: 'install ok installed',
        'db:Status-Status': 'installed',
        'db:Status-Abbrev': 'ii ',
      };
      return format
        .replaceAll('\\n', '\n')
        .replaceAll('\\t', '\t')
        .replace(/\$\{(.*?)\}/g, (_, key) => fields[key] ?? '');
    },
  );
};

export const dpkg: StandIn = (call) => (call.args[0] === '--configure' ? 0 : dpkgQuery(call));

export const rpm: StandIn = (call) => {
  const { flags, words } = parseFlags(call, 'query,q quiet whatprovides');
  if (!flags.query) throw new Failure('rpm: the lab plays only --query');
  const say = (line: string) => (flags.quiet ? '' : `${line}\n`);
  return query(
    call,
    words,
    (name) => call.write(say(`package ${name} is not installed`)),
    (name) => say(`${name}-${version}`),
  );
};

function query(
  call: Call,
  names: string[],
  complain: (name: string) => void,
  describe: (name: string) => string,
) {
  for (const name of names) {
    if (isInstalled(call.host, name)) call.write(describe(name));
    else complain(name);
  }
  return names.every((name) => isInstalled(call.host, name)) ? 0 : 1;
}
