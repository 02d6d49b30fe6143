import { Type, type Static, type TSchema, type TUnsafe } from '@sinclair/typebox';
import { closedObject } from '../../model/schema-parts.ts';

export const variableNamePattern = '^[A-Za-z_][A-Za-z0-9_.-]{0,252}$';

/** Short enough for `<app>--<volume>` to stay within a label's 63 characters. */
export const volumeNamePattern = '^(?=.{1,20}$)[a-z][a-z0-9]*(-[a-z0-9]+)*$';

const portSchema = Type.Integer({ minimum: 1, maximum: 65535 });

export const sizeSchema = Type.String({
  pattern: '^[1-9][0-9]*[MGT]i$',
  patternErrorMessage: 'must be a size such as 500Mi, 10Gi or 2Ti',
});

export const absolutePathSchema = Type.String({
  pattern: '^/[^:]+$',
  patternErrorMessage: 'must be a folder such as /data',
});

const publicPortSchema = closedObject({
  port: portSchema,
  protocol: Type.Unsafe<'TCP' | 'UDP'>({ type: 'string', enum: ['TCP', 'UDP'] }),
});

export function mapOf<T extends TSchema>(pattern: string, item: T): TUnsafe<Record<string, Static<T>>> {
  return Type.Unsafe({ type: 'object', propertyNames: { pattern }, additionalProperties: item });
}

const volumeSchema = closedObject({
  path: absolutePathSchema,
  size: sizeSchema,
  description: Type.Optional(Type.String()),
  media: Type.Optional(Type.Boolean()),
});

export const definitionSchema = closedObject({
  description: Type.String({ minLength: 1 }),
  homepage: Type.Optional(Type.String()),
  keywords: Type.Optional(Type.Array(Type.String())),
  image: Type.Optional(closedObject({ repository: Type.String(), tag: Type.String() })),
  web: Type.Optional(Type.Boolean()),
  firstVisitorIsAdmin: Type.Optional(Type.Boolean()),
  oidcIssuerPath: Type.Optional(Type.String({ pattern: '^/[A-Za-z0-9./_~-]*$' })),
  volumes: Type.Optional(mapOf(volumeNamePattern, volumeSchema)),
  customVolumes: Type.Optional(Type.Boolean()),
  publicPorts: Type.Optional(Type.Array(publicPortSchema)),
  generatedSecrets: Type.Optional(
    mapOf(
      '^[a-z][A-Za-z0-9]*$',
      closedObject({
        description: Type.String(),
        length: Type.Optional(Type.Integer({ minimum: 16, maximum: 256 })),
        replaceable: Type.Optional(Type.Boolean()),
      }),
    ),
  ),
  fixedValues: Type.Optional(Type.Array(Type.String())),
  noDowngradeAcross: Type.Optional(
    Type.Unsafe<'major' | 'minor' | 'patch'>({ type: 'string', enum: ['major', 'minor', 'patch'] }),
  ),
  defaultToHost: Type.Optional(Type.Array(Type.String())),
});

/** `app.yaml`; docs/adding-an-app.md describes each field. */
export type AppDefinition = Static<typeof definitionSchema>;
export type VolumeDefinition = Static<typeof volumeSchema>;
export type PublicPort = Static<typeof publicPortSchema>;
