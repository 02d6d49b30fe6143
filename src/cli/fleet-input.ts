import { dirname, resolve } from 'node:path';
import { readUserFile } from '../formats/user-file.ts';
import { checkValues, mergeValues, parseAssignments } from '../formats/values.ts';
import { PcloudError } from '../model/errors.ts';
import {
  fleetFileSchema,
  memberSchema,
  type FleetFile,
  type MemberInput,
  type MemberWish,
} from '../model/fleet-file.ts';
import { checkName } from '../model/names.ts';
import { defaultPools } from '../plan/fleet/machines.ts';
import { readNamedFile } from '../store/user-files.ts';
import { machinesInFile } from '../workflows/machines/record.ts';
import { withPathsFrom } from './bootstrap-input.ts';
import { millisecondsOf } from './run-job.ts';

export interface MemberFlags {
  file?: string;
  fromContext?: string;
  fromKubeconfig?: string;
  hosts?: string;
  provision?: string;
  owner?: string;
  addressPool?: string;
  ingressIp?: string;
  domain?: string;
  chartsDir?: string;
  dnsTokenFile?: string;
  skipCharts?: boolean;
  timeout?: string;
}

const forOneMember = ['fromContext', 'hosts', 'provision', 'ingressIp', 'domain'] as const;

/** Flags win over a member's entry, which wins over the file's defaults. With a file, `name` picks one member. */
export async function readMembers(
  name: string | undefined,
  flags: MemberFlags,
  defaultTimeout: string,
): Promise<MemberWish[]> {
  const { file } = flags;
  if (name !== undefined) checkName('cluster', name);
  else if (file === undefined) throw invalid('no member was named', 'Give a name, or a fleet file with -f.');
  else if (forOneMember.some((key) => flags[key] !== undefined))
    throw invalid(
      '--from-context, --hosts, --provision, --ingress-ip and --domain are for one member',
      'Name it.',
    );
  const listed = file === undefined ? [{ name: name! }] : await readFleetFile(file);
  const chosen = listed.filter((member) => member.name === (name ?? member.name));
  if (chosen.length === 0) throw invalid(`${file} has no member "${name}"`, 'Check the name.');
  const folder = file === undefined || flags.provision !== undefined ? resolve() : dirname(resolve(file));
  return chosen.map((entry) => {
    const member = mergeValues(entry, fromFlags(flags)) as MemberInput;
    checkValues(member, memberSchema, `the member ${member.name}`);
    return { ...member, folder, timeoutMs: millisecondsOf(member.timeout ?? defaultTimeout) };
  });
}

function fromFlags(flags: MemberFlags): object {
  const { fromContext, fromKubeconfig, hosts, addressPool } = flags;
  const { provision, owner, ingressIp, domain, chartsDir, dnsTokenFile, skipCharts, timeout } = flags;
  const given = {
    context: fromContext,
    kubeconfig: fromKubeconfig,
    machines: hosts === undefined ? undefined : { pools: defaultPools(hosts.split(',').map(hostIn)) },
    ...(addressPool !== undefined &&
      parseAssignments([`addressPool=${addressPool}`], memberSchema, '--address-pool')),
    ...{ provision, owner, ingressIp, domain, chartsDir, dnsTokenFile, skipCharts, timeout },
  };
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}

function hostIn(text: string): string | { host: string; user: string } {
  const [, user, host] = /^(?:(.*)@)?(.*)$/s.exec(text.trim())!;
  return user === undefined ? host! : { host: host!, user };
}

async function readFleetFile(file: string): Promise<MemberInput[]> {
  const { defaults = {}, members } = readUserFile(
    file,
    await readNamedFile(file),
    fleetFileSchema,
  ) as FleetFile;
  return members.map((entry) => {
    const member = withPathsFrom(file, mergeValues(defaults, entry)) as MemberInput;
    if (!member.machines) return member;
    const pools = member.machines.pools?.map((pool) => ({ hosts: [], ...pool }));
    const machines = machinesInFile(file, { ...member.machines, pools: pools ?? [] });
    return mergeValues(member, { machines: { ...machines, pools: pools && machines.pools } }) as MemberInput;
  });
}

function invalid(cause: string, hint: string): PcloudError {
  return new PcloudError('invalid-input', cause, hint);
}
