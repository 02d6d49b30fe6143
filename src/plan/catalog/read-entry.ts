import { Type } from '@sinclair/typebox';
import type { JsonSchema } from '../../formats/schema.ts';
import { readUserFile } from '../../formats/user-file.ts';
import { withoutRequired } from '../../formats/validation.ts';
import { checkValues, withDefaults } from '../../formats/values.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import type { Templates } from '../templates.ts';
import { commonProperties } from './common-values.ts';
import { definitionSchema, mapOf, type AppDefinition } from './definition.ts';
import type { CatalogEntry } from './entry.ts';

const ownSchemaShape = Type.Object({
  type: Type.Optional(Type.Literal('object')),
  properties: mapOf('^[a-z][A-Za-z0-9]*$', Type.Object({})),
  required: Type.Optional(Type.Array(Type.String())),
});

/** Reads the folder of one app. */
export function readEntry(catalog: Templates, name: string): CatalogEntry {
  const files = catalog.list(name);
  const read = (file: string): string | undefined =>
    files.includes(file) ? catalog.read(`${name}/${file}`) : undefined;

  const appFile = `${name}/app.yaml`;
  const definition = readUserFile(
    appFile,
    Buffer.from(catalog.read(appFile)),
    definitionSchema,
  ) as AppDefinition;
  if (definition.web === false && (definition.firstVisitorIsAdmin ?? definition.defaultToHost)) {
    throw brokenApp(appFile, 'firstVisitorIsAdmin and defaultToHost need a host, and web is false');
  }
  const schema = withCommonValues(`${name}/schema.json`, read('schema.json'), definition);
  const { description, fixedValues = [], defaultToHost = [] } = definition;
  const unknown = [...fixedValues, ...defaultToHost].find(
    (key) => !Object.hasOwn(schema.properties ?? {}, key),
  );
  if (unknown) throw brokenApp(appFile, `${unknown} is not a value in schema.json`);

  const values = read('values.yaml.hbs');
  if (values === undefined) throw brokenApp(`${name}/values.yaml.hbs`, 'the file is missing');
  const sources = { values, notes: read('notes.txt.hbs') ?? '', secrets: read('secrets.yaml.hbs') };
  if (definition.generatedSecrets && sources.secrets === undefined) {
    throw brokenApp(
      `${name}/secrets.yaml.hbs`,
      'the file is missing, and no other sees the generated secrets',
    );
  }
  return { name, description, schema, fixedValues, definition, sources };
}

export function brokenApp(file: string, cause: string): PcloudError {
  return new PcloudError(
    'invalid-input',
    `${file}: ${cause}`,
    "Correct the app's folder; docs/adding-an-app.md describes each file.",
  );
}

function withCommonValues(file: string, text: string | undefined, definition: AppDefinition): JsonSchema {
  const own = text === undefined ? {} : parseSchema(file, text);
  const common = commonProperties(definition);
  const clash = Object.keys(own.properties ?? {}).find((key) => Object.hasOwn(common, key));
  if (clash) throw brokenApp(file, `pcloud defines the value ${clash} itself`);
  const schema: JsonSchema = {
    ...own,
    type: 'object',
    additionalProperties: false,
    required: [...(definition.image ? [] : ['image']), ...(own.required ?? [])],
    properties: { ...own.properties, ...common },
  };
  checkValues(withDefaults({}, schema), withoutRequired(schema), `${file}, in its defaults`);
  return schema;
}

function parseSchema(file: string, text: string): JsonSchema {
  let schema: unknown;
  try {
    schema = JSON.parse(text, (key, value: unknown) => {
      // A secret behind a reference would not be seen as one, and reach git as plain text.
      if (key === '$ref') throw new Error('$ref is not supported; write the schema in place');
      if (key === 'pattern' && typeof value === 'string') new RegExp(value, 'u');
      return value;
    });
  } catch (error) {
    throw brokenApp(file, messageOf(error));
  }
  checkValues(schema, ownSchemaShape, file);
  return schema as JsonSchema;
}
