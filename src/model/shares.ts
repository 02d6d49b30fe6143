import { Type, type Static } from '@sinclair/typebox';
import { closedObject, nameText } from './schema-parts.ts';

const host = '[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?';
// A comma would start another mount option.
const pathText = '[^,\\\\\\x00-\\x1f\\x7f]';

/** Has exactly one of `smb`, `nfs` and `size`. */
export const shareSchema = closedObject({
  name: nameText('Name of the share.'),
  smb: Type.Optional(
    Type.String({
      description: 'An SMB share.',
      pattern: `^//${host}/(?!/)${pathText}+$`,
      patternErrorMessage: 'must be //HOST/SHARE, with no comma',
    }),
  ),
  username: Type.Optional(
    Type.String({
      description: 'Who logs in to the SMB share. Default: a guest.',
      pattern: '^[^,\\x00-\\x1f\\x7f]+$',
      patternErrorMessage: 'must be a user name with no comma',
    }),
  ),
  nfs: Type.Optional(
    Type.String({
      description: 'An NFS export.',
      pattern: `^${host}:/${pathText}*$`,
      patternErrorMessage: 'must be HOST:/PATH, with no comma',
    }),
  ),
  size: Type.Optional(
    Type.String({
      description: "The size of a volume on the cluster's own storage.",
      pattern: '^[1-9][0-9]*[MGT]i$',
      patternErrorMessage: 'must be a size such as 500Mi, 100Gi or 2Ti',
    }),
  ),
});

export type Share = Static<typeof shareSchema>;

/** On a share's claim and on the PersistentVolume of a remote one. Its value is the share's name. */
export const shareLabel = 'pcloud/share';

export function shareClaim(share: string): string {
  return `share-${share}`;
}

export function sourceOfShare({ smb, nfs }: Share): string {
  return smb ?? nfs ?? 'cluster storage';
}
