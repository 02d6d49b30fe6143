import type { PlainMap } from '../../formats/plain-data.ts';
import type { JsonSchema } from '../../formats/schema.ts';
import type { EnvironmentContext } from '../../model/environment-context.ts';
import type { AppDefinition } from './definition.ts';

/** One app folder, read and checked. */
export interface CatalogEntry {
  name: string;
  description: string;
  /** JSON Schema of the app's own values and the common ones. `writeOnly` marks a secret value. */
  schema: JsonSchema;
  /** Top-level values that can never change. Store `fixedValuesOf` at the first install. */
  fixedValues: string[];
  definition: AppDefinition;
  sources: { values: string; notes: string; secrets?: string };
}

/** Made once from letters and digits, and kept for good. */
export interface GeneratedSecret {
  key: string;
  length: number;
  description: string;
}

/** A claim that the app's release makes. */
export interface AppVolume {
  name: string;
  claim: string;
  size: string;
}

export interface AppInput {
  name: string;
  environment: EnvironmentContext;
  /** Valid against the entry's schema, with its defaults and the secret values. */
  values: PlainMap;
  generated: Record<string, string>;
}

export interface RenderedApp {
  /** For the chart `app`. The caller adds `secretsChecksum`, and may add `imagePullSecrets` (names). */
  chartValues: PlainMap;
  /** The text of each key, by the name of its Secret. Equal input gives equal text. */
  secrets: Record<string, Record<string, string>>;
  url?: string;
  notes: string;
}
