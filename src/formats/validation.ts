import { Validator, type OutputUnit } from '@cfworker/json-schema';
import { PcloudError } from '../model/errors.ts';
import { isList, isPlainMap, own } from './plain-data.ts';
import { childSchema, isWriteOnly, typesOf, type JsonSchema, type ValuePath } from './schema.ts';
import { describeProblem, type Problem } from './validation-messages.ts';

const MAX_PROBLEMS_SHOWN = 10;
/** These only say that something inside failed. */
const WRAPPERS =
  /^(properties|patternProperties|additionalProperties|unevaluated\w+|items|prefixItems|allOf|if|\$ref)$/;

const validators = new WeakMap<JsonSchema, Validator>();

export function isValid(value: unknown, schema: JsonSchema): boolean {
  return failuresOf(value, schema).length === 0;
}

export function requireValid(value: unknown, schema: JsonSchema, placeOf: (path: ValuePath) => string): void {
  const described = findProblems(value, schema).map(describeProblem);
  if (described.length === 0) return;
  const causes = new Set(described.map(({ path, cause }) => `${placeOf(path)}: ${cause}`));
  const hints = new Set(described.map(({ hint }) => hint));
  throw new PcloudError('invalid-input', [...causes].join('\n'), [...hints].join(' '));
}

export function findProblems(value: unknown, schema: JsonSchema): Problem[] {
  return problemsOf(withoutUnset(value, schema), schema, [], false).slice(0, MAX_PROBLEMS_SHOWN);
}

/** For one layer of several, where another may give what this one leaves out. */
export function withoutRequired(schema: JsonSchema): JsonSchema {
  const strip = (node: unknown): unknown => {
    if (!isPlainMap(node)) return isList(node) ? node.map(strip) : node;
    const entries = Object.entries(node).filter(([key, value]) => !asksForKeys(key, value));
    return Object.fromEntries(
      entries.map(([key, value]) => [key, /^(if|not)$/.test(key) ? value : strip(value)]),
    );
  };
  return strip(schema) as JsonSchema;
}

function asksForKeys(keyword: string, value: unknown): boolean {
  if (keyword === 'required') return isList(value);
  const isDependency = keyword === 'dependencies' || keyword === 'dependentRequired';
  return isDependency && isPlainMap(value) && Object.values(value).every(isList);
}

/** Null means "not set" for a known key that has no use for null. An unknown key stays, to be named. */
export function withoutUnset(value: unknown, schema: JsonSchema): unknown {
  if (isList(value)) return value.map((item, index) => withoutUnset(item, childSchema(schema, index) ?? {}));
  if (!isPlainMap(value)) return value ?? null;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      const child = childSchema(schema, key) ?? {};
      const types = typesOf(child);
      const isUnset = item === undefined || (item === null && types.length > 0 && !types.includes('null'));
      return isUnset ? [] : [[key, withoutUnset(item, child)]];
    }),
  );
}

function failuresOf(value: unknown, schema: JsonSchema): OutputUnit[] {
  // The validator writes into the schema that it is given.
  const validator =
    validators.get(schema) ?? new Validator(JSON.parse(JSON.stringify(schema)) as object, '2019-09', false);
  validators.set(schema, validator);
  return validator.validate(value).errors;
}

function problemsOf(value: unknown, schema: JsonSchema, path: ValuePath, inSecret: boolean): Problem[] {
  return failuresOf(value, schema)
    .filter(
      ({ keyword, keywordLocation }) =>
        !WRAPPERS.test(keyword) && !/\/((any|one)Of\/\d|propertyNames\/)/.test(keywordLocation),
    )
    .slice(0, MAX_PROBLEMS_SHOWN)
    .flatMap((failure) => {
      const problem = locate(failure, { failure, value, schema, path, inSecret, parent: {} });
      const branch = /^(any|one)Of$/.test(failure.keyword) ? onlyBranchFor(problem) : undefined;
      const inner = branch ? problemsOf(problem.value, branch, problem.path, problem.inSecret) : [];
      return inner.length > 0 ? inner : [problem];
    });
}

function locate({ instanceLocation }: OutputUnit, root: Problem): Problem {
  const steps = instanceLocation.split('/').slice(1);
  return steps.reduce((at, step): Problem => {
    const name = decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~');
    const key = isList(at.value) ? Number(name) : name;
    const schema = childSchema(at.schema, key) ?? {};
    return {
      ...at,
      value: own(at.value as Record<string, unknown>, name),
      schema,
      parent: at.schema,
      path: [...at.path, key],
      inSecret: at.inSecret || isWriteOnly(at.schema) || isWriteOnly(schema),
    };
  }, root);
}

/** The alternative that the user must have meant explains a failure better than "none of these". */
function onlyBranchFor({ value, schema }: Problem): JsonSchema | undefined {
  const type = isList(value) ? 'array' : typeof value;
  const branches = (schema.anyOf ?? schema.oneOf ?? []).filter((branch) =>
    typesOf(branch).some((wanted) => wanted.replace('integer', 'number') === type),
  );
  return branches.length === 1 && !branches.some((branch) => 'const' in branch) ? branches[0] : undefined;
}
