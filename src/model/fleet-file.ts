import { Type } from '@sinclair/typebox';
import { ownerSchema } from './fleet.ts';
import { machinesSchema, type MachinesSpec, type Pool } from './machines.ts';
import { closedObject, nameText } from './schema-parts.ts';
import { bootstrapInputSchema, type BootstrapInput } from './settings.ts';

/** A member has these from the first cluster. */
const inherited = [
  'name',
  'repo',
  'branch',
  'softServeIp',
  'gitSourceRanges',
  'adminPubKey',
  'adminPrivKey',
] as const;

const { pools } = machinesSchema.properties;
const optionalHosts = Type.Optional(pools.items.properties.hosts);

const choices = {
  owner: Type.Optional(ownerSchema),
  ...Type.Omit(bootstrapInputSchema, inherited).properties,
  context: Type.Optional(Type.String({ description: 'The kubeconfig context of a cluster to import.' })),
  kubeconfig: Type.Optional(Type.String({ description: 'The file of that context. Default: as kubectl.' })),
  machines: Type.Optional(
    closedObject(
      {
        ...machinesSchema.properties,
        pools: Type.Optional({
          ...pools,
          items: closedObject({ ...pools.items.properties, hosts: optionalHosts }),
        }),
      },
      { description: 'The machines to put k3s on. With `provision`, pools need no hosts.' },
    ),
  ),
  provision: Type.Optional(
    Type.String({
      description: 'A shell command that makes the machines and prints their addresses.',
      minLength: 1,
    }),
  ),
  gitAddress: Type.Optional(
    Type.String({
      description:
        "Where the member reaches the git server, on port 22. Default: the first cluster's softServeIp.",
      pattern: '^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$',
      patternErrorMessage: 'must be an IPv4 address or a lower-case DNS name, without a port',
    }),
  ),
  skipCharts: Type.Optional(
    Type.Boolean({ description: 'Leave components that are already installed alone.' }),
  ),
};

export const memberSchema = closedObject({ name: nameText('Name of the member.'), ...choices });

/** The file of `pcloud cluster add`. */
export const fleetFileSchema = closedObject(
  {
    defaults: Type.Optional(
      closedObject(choices, { description: 'For each member that does not say otherwise.' }),
    ),
    members: Type.Array(memberSchema, { minItems: 1, maxItems: 1_000 }),
  },
  { title: 'pcloud cluster add' },
);

export type MemberMachines = Omit<MachinesSpec, 'pools'> & {
  pools?: (Omit<Pool, 'hosts'> & Partial<Pick<Pool, 'hosts'>>)[];
};

export type MemberInput = Omit<BootstrapInput, (typeof inherited)[number]> & {
  name: string;
  owner?: string;
  machines?: MemberMachines;
  provision?: string;
  gitAddress?: string;
  skipCharts?: boolean;
};

export interface FleetFile {
  defaults?: Omit<MemberInput, 'name'>;
  members: MemberInput[];
}

export type MemberWish = MemberInput & {
  timeoutMs: number;
  /** Where `provision` runs. */
  folder: string;
};
