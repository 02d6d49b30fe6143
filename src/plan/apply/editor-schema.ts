import { isWriteOnly, type JsonSchema } from '../../formats/schema.ts';
import { namePattern } from '../../model/names.ts';
import type { CatalogEntry } from '../catalog/entry.ts';
import { appEntrySchema, appSchema, entryPartsFor, fileSchema, sourceKeys } from './file-schema.ts';

const reference = (name: string): object => ({ $ref: `#/definitions/${name}` });

/** The schema of an environment file, with the values of each catalog app chosen by `app` or by the entry's name. */
export function editorSchema(catalog: CatalogEntry[], imageApp: CatalogEntry): object {
  const namesSource = { anyOf: [...sourceKeys, 'catalog'].map((key) => ({ required: [key] })) };
  const chosenByApp = catalog.map(({ name }) => ({
    if: { type: 'object', properties: { app: { const: name }, catalog: false }, required: ['app'] },
    then: reference(name),
  }));
  const chosenByName = catalog.map(({ name, description }): [string, object] => [
    name,
    { description, allOf: [reference('entry'), { if: namesSource, else: reference(name) }] },
  ]);
  const entry = {
    ...appEntrySchema,
    properties: {
      ...appSchema.properties,
      app: { ...appSchema.properties.app, examples: catalog.map(({ name }) => name) },
    },
    allOf: [...chosenByApp, { if: { type: 'object', required: ['image'] }, then: reference(imageApp.name) }],
  };
  const parts = [...catalog, imageApp].map((app): [string, object] => [
    app.name,
    partsOf(app, app === imageApp),
  ]);
  const apps = {
    ...fileSchema.properties.apps,
    propertyNames: { pattern: namePattern },
    properties: Object.fromEntries(chosenByName),
    additionalProperties: reference('entry'),
  };
  return {
    ...fileSchema,
    properties: { ...fileSchema.properties, apps },
    definitions: { entry, ...Object.fromEntries(parts) },
  };
}

function partsOf({ schema }: CatalogEntry, isImage: boolean): object {
  const secrets = secretKeys(schema).map(([key, { description }]): [string, object] => [
    key,
    { description },
  ]);
  return {
    properties: {
      ...entryPartsFor(withoutSecrets(schema), isImage),
      secrets: { properties: Object.fromEntries(secrets) },
    },
  };
}

function withoutSecrets(schema: JsonSchema): JsonSchema {
  if (!schema.properties) return schema;
  const isSecret = (child: JsonSchema): boolean =>
    isWriteOnly(child) ||
    (typeof child.additionalProperties === 'object' && isWriteOnly(child.additionalProperties));
  const plain = Object.entries(schema.properties).filter(([, child]) => !isSecret(child));
  return {
    ...schema,
    properties: Object.fromEntries(plain.map(([key, child]) => [key, withoutSecrets(child)])),
  };
}

function secretKeys({ properties = {} }: JsonSchema, prefix = ''): [string, JsonSchema][] {
  return Object.entries(properties).flatMap(([key, child]): [string, JsonSchema][] =>
    isWriteOnly(child) ? [[prefix + key, child]] : secretKeys(child, `${prefix}${key}.`),
  );
}
