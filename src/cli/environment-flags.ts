import type { Command } from 'commander';
import type { EnvironmentSettings } from '../model/records.ts';
import { repeated } from './options.ts';

export interface EnvironmentFlags {
  domain?: string;
  owner?: string;
  quota?: string[];
}

export function withEnvironmentSettings(command: Command): Command {
  return command
    .option('--domain <domain>', "apps answer at APP.DOMAIN (default: NAME under the cluster's domain)")
    .option('--owner <text>', 'who to ask about it')
    .option('--quota <key=value>', 'a limit on cpu, memory, storage or pods; may be repeated', repeated);
}

export async function environmentSettingsIn({
  domain,
  owner,
  quota = [],
}: EnvironmentFlags): Promise<EnvironmentSettings> {
  const { mergeValues, parseAssignments } = await import('../formats/values.ts');
  const { environmentSettingsSchema } = await import('../model/records.ts');
  const assignments = {
    '--domain': domain === undefined ? [] : [`domain=${domain}`],
    '--owner': owner === undefined ? [] : [`owner=${owner}`],
    '--quota': quota.flatMap((limits) => limits.split(',')).map((limit) => `quota.${limit}`),
  };
  return mergeValues(
    ...Object.entries(assignments).map(([flag, given]) =>
      parseAssignments(given, environmentSettingsSchema, flag),
    ),
  );
}
