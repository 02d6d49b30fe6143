import type { PlainMap } from './plain-data.ts';
import type { JsonSchema, ValuePath } from './schema.ts';

/** What a form needs to change a set of values. It says which secrets are set, and holds none. */
export interface ValueForm {
  schema: JsonSchema;
  values?: PlainMap;
  /** What holds where no value is given, if that is not the schema's default. */
  defaults?: PlainMap;
  secretPaths?: ValuePath[];
  /** Top-level values that cannot change any more. */
  fixedValues?: string[];
}
