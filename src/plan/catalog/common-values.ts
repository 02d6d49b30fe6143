import { Type, type TObject, type TSchema } from '@sinclair/typebox';
import type { PlainMap } from '../../formats/plain-data.ts';
import { closedObject, dnsText, nameText } from '../../model/schema-parts.ts';
import {
  absolutePathSchema,
  mapOf,
  sizeSchema,
  variableNamePattern,
  volumeNamePattern,
  type AppDefinition,
  type VolumeDefinition,
} from './definition.ts';

export type Amounts = Partial<Record<'cpu' | 'memory', string>>;

/** The values that pcloud applies itself, whichever the app. */
export interface CommonValues extends PlainMap {
  image?: string;
  tag?: string;
  host?: string;
  setupLock?: boolean;
  publicPorts?: boolean;
  resources?: { requests?: Amounts; limits?: Amounts };
  volumes?: Record<string, { path?: string; size?: string; share?: string }>;
  variables?: Record<string, string>;
  secretVariables?: Record<string, string>;
  variablesFrom?: Record<string, { app: string; key: string }>;
}

export const customVolumeSize = '1Gi';

const tagPattern = '[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}';
const digestPattern = '(@sha256:[0-9a-f]{64})?';

const image = Type.String({
  description: 'The image, such as docker.io/library/nginx:1.29.',
  pattern: `^([A-Za-z0-9.-]+(:[0-9]+)?/)?[a-z0-9]([a-z0-9._/-]*[a-z0-9])?(:${tagPattern})?${digestPattern}$`,
  patternErrorMessage: 'must be an image such as docker.io/library/nginx:1.29',
});

const amounts = closedObject({
  cpu: Type.Optional(
    Type.String({
      description: 'Cores, such as 2 or 500m.',
      pattern: '^[0-9]+(m|\\.[0-9]{1,3})?$',
    }),
  ),
  memory: Type.Optional({ ...sizeSchema, description: 'Such as 512Mi or 2Gi.' }),
});

const share = nameText('Mount this share of the environment instead.');

/** The schema of each common value that applies to this app. */
export function commonProperties(app: AppDefinition): Record<string, TSchema> {
  return {
    ...(!app.image && { image }),
    tag: Type.String({
      // No schema default: an app whose tag is not set follows the catalog.
      description: `The image's tag.${app.image ? ` Default: ${app.image.tag}.` : ''}`,
      pattern: `^${tagPattern}${digestPattern}$`,
      patternErrorMessage: 'must be an image tag, such as 1.2.3',
    }),
    ...(app.web !== false && {
      host: dnsText("At or under the environment's domain. Default: NAME.DOMAIN."),
    }),
    ...(app.firstVisitorIsAdmin && {
      setupLock: Type.Boolean({
        description: 'Ask for a generated password at the ingress. Turn it off once you are the admin.',
        default: true,
      }),
    }),
    ...(app.publicPorts && {
      publicPorts: Type.Boolean({
        description: `Open ${app.publicPorts.map(({ port, protocol }) => `${port}/${protocol}`).join(', ')} on an address from the pool.`,
        default: true,
      }),
    }),
    ...((app.volumes ?? app.customVolumes) && { volumes: volumesSchema(app) }),
    resources: closedObject({ requests: Type.Optional(amounts), limits: Type.Optional(amounts) }),
    variables: mapOf(variableNamePattern, Type.String({ description: 'An environment variable.' })),
    secretVariables: mapOf(
      variableNamePattern,
      Type.String({ description: 'A variable that is encrypted in git.', writeOnly: true }),
    ),
    variablesFrom: mapOf(
      variableNamePattern,
      closedObject({
        app: nameText('Take the variable from the connection secret of this app.'),
        key: Type.String({
          description: 'The key in that secret, such as uri.',
          pattern: variableNamePattern,
        }),
      }),
    ),
  };
}

function volumesSchema({ volumes = {}, customVolumes }: AppDefinition): TSchema {
  const known = closedObject(
    Object.fromEntries(
      Object.entries(volumes).map(([name, volume]) => [name, Type.Optional(volumeSchema(volume))]),
    ),
  );
  if (!customVolumes) return known;
  const custom = closedObject({
    path: { ...absolutePathSchema, description: 'Where to mount it.' },
    size: Type.Optional({
      ...sizeSchema,
      description: 'It can grow, never shrink.',
      default: customVolumeSize,
    }),
    share: Type.Optional(share),
  });
  return { ...known, ...mapOf(volumeNamePattern, custom) };
}

function volumeSchema({ path, size, description = path, media }: VolumeDefinition): TObject {
  return closedObject({
    size: Type.Optional({
      ...sizeSchema,
      description: `${description}. It can grow, never shrink.`,
      default: size,
    }),
    ...(media && { share: Type.Optional(share) }),
  });
}
