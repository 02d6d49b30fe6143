import { Type, type Static, type TUnsafe } from '@sinclair/typebox';
import { sshHostSchema } from './route.ts';
import { closedObject, nameText } from './schema-parts.ts';

function oneOf<const Word extends string>(...words: Word[]): TUnsafe<Word> {
  return Type.Unsafe<Word>({ type: 'string', enum: words });
}

function mapOf<Value>(values: object): TUnsafe<Record<string, Value>> {
  return Type.Unsafe<Record<string, Value>>({ type: 'object', additionalProperties: values });
}

export const ownerSchema = Type.String({ description: 'A free label to filter by.', maxLength: 200 });

/** The addresses that a provisioning command printed, by pool. */
export const poolAddressesSchema = mapOf<string[]>(Type.Array(sshHostSchema.properties.host));

export type PoolAddresses = Static<typeof poolAddressesSchema>;

export const memberRecordSchema = closedObject({
  name: nameText('Name of the member.'),
  kind: oneOf('imported', 'custom', 'provisioned'),
  owner: Type.Optional(ownerSchema),
  running: Type.Boolean({ description: 'Whether its environments should run.' }),
  setUp: closedObject({
    state: oneOf('pending', 'provisioning', 'ready', 'failed'),
    failures: Type.Optional(Type.Integer({ description: 'In a row, in the last run.' })),
    lastError: Type.Optional(Type.String()),
    retryAt: Type.Optional(Type.String()),
  }),
  machines: Type.Optional(poolAddressesSchema),
  id: Type.Optional(Type.String()),
  apiUrl: Type.Optional(Type.String()),
  ingressAddress: Type.Optional(Type.String()),
  versions: Type.Optional(mapOf<string>(Type.String())),
  suspension: Type.Optional(
    closedObject({
      environments: Type.Array(nameText('One that `cluster suspend` stops, and `cluster resume` starts.')),
      stopped: Type.Boolean(),
    }),
  ),
  removal: Type.Optional(oneOf('draining', 'revoking')),
});

/** `members/<name>/member.yaml` in the fleet's repo. */
export type MemberRecord = Static<typeof memberRecordSchema>;

/** `edge-2` comes before `edge-10`. */
export function inNaturalOrder<Named extends { name: string }>(members: Named[]): Named[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return members.toSorted((a, b) => compare(a.name, b.name));
}
