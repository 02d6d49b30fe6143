import { mergeValues } from '../../formats/values.ts';
import { PcloudError } from '../../model/errors.ts';
import type { CommonValues } from './common-values.ts';

type Resources = NonNullable<CommonValues['resources']>;

const units: Record<string, number> = {
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};

export function resourcesOf(own: Resources | undefined, given: Resources | undefined): Resources {
  const resources: Resources = mergeValues(own, given);
  for (const kind of ['cpu', 'memory'] as const) {
    const [request, limit] = [resources.requests?.[kind], resources.limits?.[kind]];
    if (!request || !limit || amountOf(request) <= amountOf(limit)) continue;
    throw new PcloudError(
      'invalid-input',
      `the ${kind} limit ${limit} is below the app's request of ${request}`,
      `Raise resources.limits.${kind}, or lower resources.requests.${kind}.`,
      { field: `resources.limits.${kind}` },
    );
  }
  return resources;
}

export function amountOf(quantity: string): number {
  return parseFloat(quantity) * (units[quantity.replace(/^[\d.]+/, '')] ?? 1);
}
