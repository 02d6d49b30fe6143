import { formatPath } from '../../formats/value-path.ts';
import { PcloudError } from '../../model/errors.ts';
import type { TextMap } from './app-templates.ts';
import type { CommonValues } from './common-values.ts';
import { looksSecret } from './looks-secret.ts';
import { partName } from './part-name.ts';

export interface SecretKey {
  secret: string;
  key: string;
}

interface Variables {
  plain: TextMap;
  secret: TextMap;
  fromOthers: Record<string, SecretKey>;
}

/** Lays the user's variables over the app's own. Each name ends up in one of the three maps. */
export function variablesOf(own: { plain?: TextMap; secret?: TextMap }, values: CommonValues): Variables {
  const { variables = {}, secretVariables = {}, variablesFrom = {} } = values;
  const given = [variables, secretVariables, variablesFrom].flatMap((map) => Object.keys(map));
  const twice = given.find((name, index) => given.indexOf(name) < index);
  if (twice) {
    throw new PcloudError(
      'invalid-input',
      `the variable ${twice} is in more than one of variables, secretVariables and variablesFrom`,
      'Keep it in one.',
      { field: 'variables' },
    );
  }
  const exposed = Object.keys(variables).find(
    (name) => Object.hasOwn(own.secret ?? {}, name) || looksSecret(name, variables[name]),
  );
  if (exposed) {
    throw new PcloudError(
      'refused',
      `${exposed} looks like a secret, and variables.${exposed} would reach git as plain text`,
      `Make it secretVariables.${exposed}, as with --set-secret secretVariables.${exposed}.`,
      { field: formatPath(['variables', exposed]) },
    );
  }
  const secret = { ...without(own.secret, given), ...secretVariables };
  return {
    plain: { ...without(own.plain, [...given, ...Object.keys(secret)]), ...variables },
    secret,
    fromOthers: Object.fromEntries(
      Object.entries(variablesFrom).map(([name, { app, key }]) => [
        name,
        { secret: partName(app, 'connection'), key },
      ]),
    ),
  };
}

function without(map: TextMap | undefined, names: string[]): TextMap {
  return Object.fromEntries(Object.entries(map ?? {}).filter(([name]) => !names.includes(name)));
}
