// The validator's own messages quote values, so none of them is shown.
import type { OutputUnit } from '@cfworker/json-schema';
import { distance } from 'fastest-levenshtein';
import { isList, own } from './plain-data.ts';
import {
  branchesOf,
  childSchema,
  choicesOf,
  declaredKeys,
  typesOf,
  type JsonSchema,
  type ValuePath,
} from './schema.ts';
import { formatPath } from './value-path.ts';

export interface Problem {
  failure: OutputUnit;
  path: ValuePath;
  value: unknown;
  schema: JsonSchema;
  parent: JsonSchema;
  inSecret: boolean;
}

interface Description {
  path: ValuePath;
  cause: string;
  hint: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of "key: value" lines',
};

const BOUNDS: Record<string, string> = {
  minimum: 'must be at least #',
  maximum: 'must be at most #',
  exclusiveMinimum: 'must be more than #',
  exclusiveMaximum: 'must be less than #',
  multipleOf: 'must be a multiple of #',
  minLength: 'must have at least # character(s)',
  maxLength: 'must have at most # character(s)',
  minItems: 'must have at least # item(s)',
  maxItems: 'must have at most # item(s)',
  minProperties: 'must have at least # key(s)',
  maxProperties: 'must have at most # key(s)',
  uniqueItems: 'must not list an item twice',
  format: 'must be a valid #',
};

export function describeProblem(problem: Problem): Description {
  const { failure, path, schema } = problem;
  const named = /"(.*)"/s.exec(failure.error)?.[1] ?? '';
  if (failure.keyword === 'false') return unknownKey(path, problem.parent);
  if (failure.keyword === 'propertyNames') return unknownKey([...path, named], schema);
  if (failure.keyword === 'required') {
    const name = formatPath([...path, named]);
    return {
      path,
      cause: `${name} is required`,
      hint: advice('Set', name, childSchema(schema, named) ?? {}),
    };
  }
  const name = formatPath(path) || 'the top level';
  const needsQuotes =
    typeof problem.value === 'object' && problem.value && typesOf(schema).includes('string');
  return {
    path,
    cause: `${name} ${expectation(problem)}${found(problem)}`,
    hint: needsQuotes ? `If ${name} is text, put it in 'single quotes'.` : advice('Correct', name, schema),
  };
}

function unknownKey(path: ValuePath, parent: JsonSchema): Description {
  const known = declaredKeys(parent);
  const near = nearest(String(path.at(-1)), known);
  const home = known.find((key) =>
    declaredKeys(childSchema(parent, key) ?? {}).includes(String(path.at(-1))),
  );
  const meant = home ? [home, path.at(-1) ?? ''] : near ? [near] : undefined;
  const suggestion = meant ? `; did you mean ${formatPath([...path.slice(0, -1), ...meant])}?` : '';
  return {
    path,
    cause: `unknown key ${formatPath(path)}${suggestion}`,
    hint: known.length > 0 ? `The keys here are: ${known.join(', ')}.` : 'Rename or remove the key.',
  };
}

function expectation({ failure: { keyword, error }, schema }: Problem): string {
  const [, given, needed] = /^Instance has "(.*)" but does not have "(.*)"/.exec(error) ?? [];
  if (needed) return `has ${given}, so it needs ${needed} too`;
  const bound = own(BOUNDS, keyword);
  const limit = branchesOf(schema).map((branch) => (branch as Record<string, number>)[keyword]);
  if (bound) return bound.replace('#', String(limit.find((value) => value !== undefined) ?? 'the limit'));
  if (keyword === 'pattern') {
    if (schema.patternErrorMessage) return `is not valid: ${schema.patternErrorMessage.replace(/\.$/, '')}`;
    return schema.description || schema.examples
      ? 'does not have the right form'
      : `must match ${schema.pattern}`;
  }
  if (!/^(type|enum|const|anyOf|oneOf)$/.test(keyword)) return `breaks the schema's "${keyword}" rule`;
  const choices = choicesOf(schema).map((choice) => JSON.stringify(choice));
  const open = branchesOf(schema).filter((branch) => branch.type && choicesOf(branch).length === 0);
  const types = open.flatMap(typesOf).map((type) => TYPE_NAMES[type] ?? type);
  if (types.length === 0 && choices.length > 1) return `must be one of ${choices.join(', ')}`;
  const forms = [...new Set([...choices, ...types])].join(' or ');
  return keyword === 'type' ? `must be ${forms}` : `must be ${forms}, in a form that it allows`;
}

/** Only a single word is shown: a longer value may have swallowed the next line, and a secret with it. */
function found({ value, schema, path, inSecret }: Problem): string {
  if (value === null || value === '') return ' (it is empty)';
  if (typeof value === 'object') return isList(value) ? ' (it is a list)' : ' (it is a map)';
  const text = JSON.stringify(value);
  const maybeSecret = inSecret || path.length === 0 || JSON.stringify(schema).includes('"writeOnly":true');
  return maybeSecret || text.length > 80 || /[\s\p{C}]/u.test(text) ? '' : ` (it is ${text})`;
}

function advice(verb: string, name: string, { description, examples }: JsonSchema): string {
  const example =
    isList(examples) && examples.length > 0 ? `, for example ${JSON.stringify(examples[0])}` : '';
  return `${verb} ${name}${description ? `: ${description.replace(/\.$/, '')}` : ''}${example}.`;
}

function nearest(typed: string, known: string[]): string | undefined {
  const away = (key: string): number => distance(typed.slice(0, 100).toLowerCase(), key.toLowerCase());
  const isPart = (key: string): boolean =>
    typed.length > 2 && key.toLowerCase().includes(typed.toLowerCase());
  const [best] = known.toSorted((a, b) => away(a) - away(b));
  return best && away(best) <= Math.max(2, best.length / 3) ? best : known.find(isPart);
}
