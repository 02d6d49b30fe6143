import type { HelperOptions } from 'handlebars';
import { isList } from './plain-data.ts';
import { blockYaml, inlineYaml, yamlAfterKey } from './yaml-emitter.ts';

type Helper = (this: unknown, ...args: never[]) => unknown;

/** Handlebars passes its own options after the template's arguments. */
function helper(run: (values: unknown[], options: HelperOptions) => unknown): Helper {
  return (...args: unknown[]) => run(args.slice(0, -1), args.at(-1) as HelperOptions);
}

export const helpers: Record<string, Helper> = {
  concat: helper((values, options) => values.map((value) => asText(value, options)).join('')),
  eq: helper(([left, right]) => left === right),
  and: helper(
    (values) => values.find((value) => !isTruthy(value)) ?? (values.every(isTruthy) && values.at(-1)),
  ),
  or: helper((values) => values.find(isTruthy) ?? values.at(-1)),
  not: helper(([value]) => !isTruthy(value)),
  json: helper(([value], options) => JSON.stringify(present(value, options))),
  join: helper(([list, separator = ','], options) => {
    if (!isList(list)) throw templateError('join needs a list', options);
    return list.map((item) => asText(item, options)).join(asText(separator, options));
  }),
  block: helper(([value, indent], options) => {
    if (typeof indent !== 'number') throw templateError('block needs a value and an indent', options);
    present(value, options);
    return setting(options, 'afterKey')
      ? yamlAfterKey(value, indent)
      : ' '.repeat(indent) + blockYaml(value, indent);
  }),
  text(this: unknown, options: HelperOptions) {
    const body = options.fn(this);
    const indent = setting(options, 'indent');
    return typeof indent === 'number' ? blockYaml(body, indent) : inlineYaml(body);
  },
  printYaml: helper(([value], options) => inlineYaml(present(value, options))),
  printText: helper(([value], options) => asText(value, options)),
};

/** The same test as `{{#if}}`. */
function isTruthy(value: unknown): boolean {
  return isList(value) ? value.length > 0 : Boolean(value);
}

function asText(value: unknown, options: HelperOptions): string {
  if (typeof value === 'string') return value;
  if (typeof present(value, options) === 'object') {
    throw templateError('a list, a map or null is not text; use join or json', options);
  }
  return String(value);
}

function present(value: unknown, options: HelperOptions): unknown {
  if (value !== undefined) return value;
  const name = setting(options, 'name');
  throw templateError(`${typeof name === 'string' ? name : 'a value'} is missing`, options);
}

function setting(options: HelperOptions, name: string): unknown {
  return (options.hash as Record<string, unknown>)[name];
}

function templateError(cause: string, options: HelperOptions): Error {
  const { loc } = options as HelperOptions & { loc: hbs.AST.SourceLocation };
  return new Error(`template line ${loc.start.line}: ${cause}`);
}
