import chartSchema from '../../../charts/app/values.schema.json' with { type: 'json' };
import { isPlainMap, type PlainMap } from '../../formats/plain-data.ts';
import type { JsonSchema } from '../../formats/schema.ts';
import { renderTextTemplate, renderYamlTemplate } from '../../formats/template.ts';
import { checkValues, mergeValues } from '../../formats/values.ts';
import { parseYaml, toYaml } from '../../formats/yaml.ts';
import { messageOf } from '../../model/errors.ts';
import type { CommonValues } from './common-values.ts';
import type { AppInput, CatalogEntry } from './entry.ts';
import { brokenApp } from './read-entry.ts';
import type { TemplateData } from './template-data.ts';

export type TextMap = Record<string, string>;

/** What `values.yaml.hbs` gives. */
export interface OwnChartValues extends PlainMap {
  variables?: TextMap;
  scratch?: string[];
  resources?: CommonValues['resources'];
}

/** What `secrets.yaml.hbs` gives. */
export type OwnSecrets = Partial<Record<'variables' | 'files' | 'connection', TextMap>>;

const chart = chartSchema.properties;
const { port, command, args, health, security, resources } = chart;
const { variables, scratch, files, initContainers, cronJobs } = chart;

/** The chart's other values are pcloud's to set. */
const ownValuesSchema: JsonSchema = {
  type: 'object',
  additionalProperties: false,
  required: ['port'],
  properties: {
    port,
    command,
    args,
    health,
    security,
    resources,
    variables,
    scratch,
    files,
    initContainers,
    cronJobs,
  },
};

const ownSecretsSchema: JsonSchema = {
  type: 'object',
  additionalProperties: false,
  writeOnly: true,
  properties: { variables, files, connection: variables },
};

export function ownChartValues(entry: CatalogEntry, data: TemplateData): OwnChartValues {
  return renderMap(`${entry.name}/values.yaml.hbs`, entry.sources.values, data, ownValuesSchema);
}

/** The only template that sees secrets. */
export function ownSecrets(
  entry: CatalogEntry,
  data: TemplateData,
  { values, generated }: AppInput,
): OwnSecrets {
  const withSecrets = { ...data, values: { ...data.values, ...values }, generated };
  return renderMap(
    `${entry.name}/secrets.yaml.hbs`,
    entry.sources.secrets ?? '',
    withSecrets,
    ownSecretsSchema,
  );
}

export function ownNotes(entry: CatalogEntry, data: TemplateData): string {
  return inTemplate(`${entry.name}/notes.txt.hbs`, () => renderTextTemplate(entry.sources.notes, data));
}

function renderMap(file: string, source: string, data: object, schema: JsonSchema): PlainMap {
  // Merging drops a key that a false condition has left without content.
  const map = mergeValues(inTemplate(file, () => parseYaml(renderYamlTemplate(source, data))));
  for (const key of ['variables', 'files', 'connection']) {
    if (isPlainMap(map[key])) map[key] = asTextMap(map[key]);
  }
  checkValues(map, schema, file);
  return map;
}

/** Numbers, booleans and whole maps are written as YAML, because variables and files hold only text. */
function asTextMap(map: PlainMap): TextMap {
  const asText = (value: unknown): string =>
    typeof value === 'string' ? value : typeof value === 'object' ? toYaml(value) : JSON.stringify(value);
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, asText(value)]));
}

function inTemplate<T>(file: string, render: () => T): T {
  try {
    return render();
  } catch (error) {
    throw brokenApp(file, messageOf(error));
  }
}
