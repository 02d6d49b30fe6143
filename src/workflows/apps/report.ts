import type { EnvironmentContext } from '../../model/environment-context.ts';
import { portsOf } from '../../plan/apps/addresses.ts';
import type { PutApp } from '../../plan/apps/put-app.ts';
import { urlOf } from '../../plan/apps/record.ts';
import type { Planned } from '../carry-out.ts';

/** What the user is told of an app after a change. It holds no value. */
export interface AppReport {
  name: string;
  url?: string;
  address?: string;
  images: string[];
  notes?: string;
  suspended: boolean;
}

export function withReports(context: EnvironmentContext, planned: Planned<PutApp[]>): Planned<AppReport[]> {
  const result = planned.result.map((app) => ({
    name: app.name,
    url: urlOf(app.record),
    address: portsOf(app).length > 0 ? context.addresses[app.name] : undefined,
    images: app.record.images,
    notes: app.notes,
    suspended: context.suspended,
  }));
  return { ...planned, result };
}
