import { Type, type Static } from '@sinclair/typebox';
import { closedObject, dnsText, nameText, quantityText } from './schema-parts.ts';
import { settingsSchema, type Settings } from './settings.ts';
import { shareSchema } from './shares.ts';

/** The version of the layout of the repos. A newer one is refused before any write. */
export const formatVersion = 1;

const textMap = Type.Unsafe<Record<string, string>>({ type: 'object', additionalProperties: Type.String() });

export const clusterRecordSchema = closedObject({
  format: Type.Integer({ minimum: 1 }),
  name: nameText('Name of the cluster.'),
  id: Type.String(),
  settings: settingsSchema,
  versions: textMap,
});

/** `cluster.yaml` */
export type ClusterRecord = Omit<Static<typeof clusterRecordSchema>, 'settings'> & { settings: Settings };

export const accessRecordSchema = closedObject({
  hostKey: Type.String(),
  retiringHostKey: Type.Optional(
    Type.String({ description: 'Still trusted, until a rotation has finished.' }),
  ),
  hostKeyHandovers: Type.Optional(
    Type.Array(closedObject({ from: Type.String(), to: Type.String(), signature: Type.String() })),
  ),
  recoveryRecipient: Type.String(),
  fluxRecipient: Type.String(),
  operators: Type.Array(
    closedObject({
      name: Type.String(),
      sshKey: Type.String(),
      retiringSshKey: Type.Optional(Type.String()),
      ageRecipient: Type.String(),
    }),
    { minItems: 1 },
  ),
  users: Type.Array(
    closedObject({
      name: Type.String(),
      sshKey: Type.String(),
      grants: Type.Array(
        closedObject({
          repo: Type.String(),
          access: Type.Union([Type.Literal('read-only'), Type.Literal('read-write')]),
        }),
      ),
    }),
  ),
});

/** `access.yaml`: public keys only. */
export type AccessRecord = Static<typeof accessRecordSchema>;
export type GitUser = AccessRecord['users'][number];

/** What a user may choose for an environment. */
export const environmentSettingsSchema = closedObject({
  domain: Type.Optional(dnsText('Apps answer at APP.DOMAIN. Default: ENVIRONMENT.<cluster domain>.', 212)),
  owner: Type.Optional(Type.String({ description: 'Who to ask about it.', maxLength: 200 })),
  quota: Type.Optional(
    closedObject({
      cpu: Type.Optional(quantityText('Sum of CPU requests.')),
      memory: Type.Optional(quantityText('Sum of memory requests.')),
      storage: Type.Optional(quantityText('Sum of volume sizes.')),
      pods: Type.Optional(Type.Integer({ description: 'Number of pods.', minimum: 0 })),
    }),
  ),
});

export type EnvironmentSettings = Static<typeof environmentSettingsSchema>;

const addressGrantSchema = closedObject({
  app: nameText('The app that holds the address.'),
  address: Type.String(),
  ports: Type.Array(
    closedObject({ port: Type.Integer(), protocol: Type.Union([Type.Literal('TCP'), Type.Literal('UDP')]) }),
    { description: "The app's container ports that anyone may reach.", minItems: 1 },
  ),
});

export type AddressGrant = Static<typeof addressGrantSchema>;

export const environmentRecordSchema = closedObject({
  name: nameText('Name of the environment.'),
  ...environmentSettingsSchema.properties,
  suspended: Type.Optional(Type.Boolean()),
  uninstalling: Type.Optional(
    Type.Boolean({ description: 'Suspended, but uninstall hooks may still start pods.' }),
  ),
  deletion: Type.Optional(
    Type.Union([Type.Literal('keep-data'), Type.Literal('delete-data')], {
      description: '`pcloud env delete` has begun and not finished.',
    }),
  ),
  addresses: Type.Optional(Type.Array(addressGrantSchema)),
  shares: Type.Optional(Type.Array(shareSchema)),
});

/** `environments/<name>/environment.yaml` */
export type EnvironmentRecord = Static<typeof environmentRecordSchema>;
