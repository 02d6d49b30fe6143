import { Type, type ObjectOptions, type TObject, type TProperties, type TString } from '@sinclair/typebox';
import { maxNameLength, namePattern, nameRule } from './names.ts';

export function closedObject<T extends TProperties>(properties: T, options?: ObjectOptions): TObject<T> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

export function nameText(description: string): TString {
  return Type.String({
    description,
    pattern: namePattern,
    maxLength: maxNameLength,
    patternErrorMessage: `must be ${nameRule}`,
  });
}

const dnsLabel = '[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?';

export function dnsText(description: string, maxLength = 253): TString {
  return Type.String({
    description,
    pattern: `^${dnsLabel}(\\.${dnsLabel})*$`,
    maxLength,
    patternErrorMessage: 'must be a lower-case DNS name, without a scheme, port or path',
  });
}

export function quantityText(description: string): TString {
  return Type.String({
    description,
    pattern: '^[0-9]+(\\.[0-9]+)?(m|[kMGT]|[KMGT]i)?$',
    patternErrorMessage: 'must be a Kubernetes quantity, such as 2, 500m or 10Gi',
  });
}
