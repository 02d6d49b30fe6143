import { Type, type Static, type TSchema } from '@sinclair/typebox';
import type { PlainMap } from '../../formats/plain-data.ts';
import type { JsonSchema } from '../../formats/schema.ts';
import { withoutRequired } from '../../formats/validation.ts';
import { environmentSettingsSchema } from '../../model/records.ts';
import { closedObject, nameText } from '../../model/schema-parts.ts';
import { shareSchema } from '../../model/shares.ts';

/** In place of a reference: the secret that the repo holds. */
export const stored = 'stored';

export type SecretReference = { file: string } | { env: string };

const text = (description: string, options = {}): ReturnType<typeof Type.String> =>
  Type.String({ description, minLength: 1, ...options });

const secretSchema = Type.Unsafe<SecretReference | typeof stored>({
  description: `Never the secret itself: {file: PATH}, {env: VARIABLE}, or ${stored} to keep the one in the repo.`,
  // Keeps a secret that was written here out of the error.
  writeOnly: true,
  anyOf: [
    closedObject(
      {
        file: Type.Optional(text('A file that holds the secret.')),
        env: Type.Optional(text('An environment variable that holds the secret.')),
      },
      { minProperties: 1, maxProperties: 1 },
    ),
    { const: stored },
  ],
});

function mapOf<T extends TSchema>(
  description: string,
  item: T,
): ReturnType<typeof Type.Unsafe<Record<string, Static<T>>>> {
  return Type.Unsafe({ type: 'object', description, additionalProperties: item });
}

export const appSchema = closedObject({
  app: Type.Optional(text("An app of the catalog. Default, with no other source: the entry's name.")),
  catalog: Type.Optional(text('A folder of your own catalog apps.')),
  image: Type.Optional(text('An image to run. Give its port in values.')),
  chart: Type.Optional(text('A Helm chart: a folder, a .tgz, https://REPO/CHART or oci://PATH/CHART.')),
  version: Type.Optional(
    text("The chart's version. Default: the one installed, or else the newest.", {
      pattern: '^v?[0-9]+\\.[0-9]+\\.[0-9]+([-+][\\w.+-]+)?$',
      patternErrorMessage: 'must be one exact version, such as 1.2.3',
    }),
  ),
  folder: Type.Optional(text('A folder with a kustomization.')),
  copyOf: Type.Optional(
    text('ENVIRONMENT/APP: the chart, folder or catalog app that this installed app came from.', {
      pattern: '^[a-z0-9-]+/[a-z0-9-]+$',
      patternErrorMessage: 'must be ENVIRONMENT/APP',
    }),
  ),
  values: Type.Optional(
    Type.Unsafe<PlainMap>({ type: 'object', description: "The app's values, but for secrets." }),
  ),
  secrets: Type.Optional(mapOf('Secret values by key, such as smtp.password.', secretSchema)),
});

export type AppEntry = Static<typeof appSchema>;

export const sourceKeys = ['app', 'image', 'chart', 'folder', 'copyOf'] as const;

const shareEntrySchema = closedObject({
  ...Type.Omit(shareSchema, ['name']).properties,
  password: Type.Optional(secretSchema),
});

export type ShareEntry = Static<typeof shareEntrySchema>;

/** An app that needs no setting is its name alone, which YAML reads as null. */
export const appEntrySchema = Type.Unsafe<AppEntry | null>({ ...appSchema, type: ['object', 'null'] });

export const fileSchema = closedObject(
  {
    name: nameText('Name of the environment.'),
    ...environmentSettingsSchema.properties,
    shares: Type.Optional(mapOf('Storage that several apps can mount, by name.', shareEntrySchema)),
    apps: Type.Optional(mapOf('The apps, by name.', appEntrySchema)),
  },
  { title: 'A pcloud environment' },
);

export type EnvironmentFileData = Static<typeof fileSchema>;

/** What an app's own schema adds to its entry. Secrets and the image stand beside `values`, so nothing is required. */
export function entryPartsFor(own: JsonSchema, isImage: boolean): Record<string, JsonSchema> {
  const values = withoutRequired(own);
  if (!isImage) return { values };
  const { image, ...properties } = values.properties!;
  return { image: image!, values: { ...values, properties } };
}
