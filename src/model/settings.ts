import { Type, type Static } from '@sinclair/typebox';
import { backupSettingsSchema } from './backup-settings.ts';
import { maxNameLength } from './names.ts';
import { closedObject, dnsText, nameText } from './schema-parts.ts';

/** `<app>.<environment>.<domain>` must fit in a DNS name. */
const maxDomainLength = 253 - 2 * (maxNameLength + 1);

const existingSchema = closedObject(
  {
    storageClass: Type.Optional(dnsText('Use this StorageClass and do not install Longhorn.')),
    loadBalancer: Type.Optional(
      Type.Boolean({ description: "Use the cluster's own load balancer and do not install MetalLB." }),
    ),
    ingressClass: Type.Optional(dnsText('Use this IngressClass and do not install Traefik.')),
    ingressNamespace: Type.Optional(
      dnsText("Namespace of that ingress controller's pods, which network policies let in."),
    ),
    issuer: Type.Optional(dnsText('Use this ClusterIssuer and do not install cert-manager.')),
  },
  { description: 'Parts that the cluster already has.' },
);

const certificateModes = [
  'private-ca',
  'letsencrypt-http',
  'letsencrypt-gandi',
  'letsencrypt-cloudflare',
] as const;

export type CertificateMode = (typeof certificateModes)[number];

const certificatesSchema = closedObject(
  {
    mode: Type.Optional(
      Type.Unsafe<CertificateMode>({
        type: 'string',
        enum: certificateModes,
        description: "Who signs the apps' certificates, and how the domain is proved. Default: private-ca.",
      }),
    ),
    email: Type.Optional(
      Type.String({
        description: "Contact address of the Let's Encrypt account.",
        pattern: '^[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+$',
        patternErrorMessage: 'must be an email address',
        maxLength: 254,
      }),
    ),
    staging: Type.Optional(
      Type.Boolean({ description: "Use Let's Encrypt's test service, whose certificates no device trusts." }),
    ),
    portForward: Type.Optional(
      Type.Boolean({ description: 'States that port 80 of a public address leads to the ingress.' }),
    ),
  },
  { description: 'Where certificates come from.' },
);

const chosenSettingsSchema = closedObject({
  addressPool: Type.Array(Type.String(), {
    description: 'Free IPv4 addresses on the network of the nodes: FIRST-LAST ranges or CIDR blocks.',
    minItems: 1,
    maxItems: 64,
  }),
  softServeIp: Type.String({
    description: "The git server's address. Default: the first free one of the pool.",
  }),
  ingressIp: Type.String({ description: "The ingress's address. Default: the next free one of the pool." }),
  domain: dnsText('Apps answer at APP.ENVIRONMENT.DOMAIN. Default: a nip.io name.', maxDomainLength),
  storageDir: Type.String({
    description: 'Folder on each node where Longhorn keeps data. Default: /var/lib/longhorn.',
    pattern: '^(/[A-Za-z0-9_+@-][A-Za-z0-9._+@-]*)+/?$',
    patternErrorMessage: 'must be an absolute path of letters, digits and . _ + @ -',
  }),
  volumeDefaultReplicaCount: Type.Integer({
    description: 'Copies of each volume. Default: the number of nodes, at most 3.',
    minimum: 1,
    maximum: 20,
  }),
  repo: nameText('Name of the platform repo. Default: pcloud.'),
  branch: Type.String({
    description: 'Branch that Flux follows. Default: main.',
    pattern: '^(?!HEAD$)(?!.*\\.lock(/|$))\\w[\\w-]*([./]\\w[\\w-]*)*$',
    patternErrorMessage: 'must be a git branch name of letters, digits and . _ - /',
    maxLength: 100,
  }),
  gitSourceRanges: Type.Optional(
    Type.Array(
      Type.String({
        pattern:
          '^((25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)\\.){3}(25[0-5]|(2[0-4]|1\\d|[1-9])?\\d)/(3[0-2]|[12]?\\d)$',
        patternErrorMessage: 'must be an IPv4 CIDR block, such as 192.168.1.0/24',
      }),
      { description: 'The networks that may reach the git server. Default: all.', minItems: 1, maxItems: 64 },
    ),
  ),
  certificates: Type.Optional(certificatesSchema),
  backups: Type.Optional(backupSettingsSchema),
  existing: Type.Optional(existingSchema),
  chartValues: Type.Optional(
    Type.Object(
      {},
      {
        additionalProperties: Type.Object({}, { additionalProperties: true }),
        description: "Helm values by component, laid over pcloud's own.",
      },
    ),
  ),
});

/** What `cluster.yaml` keeps. */
export const settingsSchema = closedObject({
  ...chosenSettingsSchema.properties,
  // That of a member has `--` in it.
  repo: Type.String({ description: 'Name of the platform repo.', pattern: '^[a-z][a-z0-9-]*$' }),
  hub: Type.Optional(nameText('In a member of a fleet: the cluster whose git server holds its repos.')),
});

export type Settings = Omit<Static<typeof settingsSchema>, 'chartValues'> & {
  chartValues?: Record<string, Record<string, unknown>>;
};

/** What `pcloud.yaml` and the flags of `bootstrap` may say. */
export const bootstrapInputSchema = closedObject(
  {
    name: Type.Optional(nameText('Name of the cluster. Default: pcloud.')),
    ...Type.Partial(chosenSettingsSchema).properties,
    adminPubKey: Type.Optional(Type.String({ description: 'File with your SSH public key.' })),
    adminPrivKey: Type.Optional(Type.String({ description: 'File with your SSH private key.' })),
    chartsDir: Type.Optional(Type.String({ description: 'Folder of charts to use instead of downloads.' })),
    dnsTokenFile: Type.Optional(Type.String({ description: 'File with the Gandi or Cloudflare token.' })),
    backupCredentialsFile: Type.Optional(
      Type.String({ description: "File with the backup target's login." }),
    ),
    kubeconfig: Type.Optional(Type.String({ description: 'Kubeconfig file. Default: as kubectl.' })),
    context: Type.Optional(Type.String({ description: 'Kubeconfig context. Default: as kubectl.' })),
    timeout: Type.Optional(Type.String({ description: 'How long to wait, such as 90s or 20m.' })),
  },
  { title: 'pcloud.yaml' },
);

export const pathSettings = [
  'adminPubKey',
  'adminPrivKey',
  'chartsDir',
  'dnsTokenFile',
  'backupCredentialsFile',
  'kubeconfig',
] as const;

export type BootstrapInput = Omit<Static<typeof bootstrapInputSchema>, 'chartValues'> & Partial<Settings>;

export function storageClassOf(settings: Settings): string {
  return settings.existing?.storageClass ?? 'longhorn';
}
