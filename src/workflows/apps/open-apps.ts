import { prefetchApps } from '../../health/await-unit.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import type { AppTarget } from '../../plan/apps/rendering.ts';
import { randomSecret } from '../../secrets/random.ts';
import { templates } from '../../store/templates.ts';
import type { Job } from '../job.ts';
import { openEnvironment, type OpenEnvironment } from '../open-repos.ts';
import { openSession, type Session } from '../session.ts';

export type OpenApps = OpenEnvironment & AppTarget;

const secretsMade = new WeakMap<Session, Map<string, string>>();

/** A session with the connection and the watches that a change to an environment's apps will need. */
export async function openAppSession(job: Job, environment: string): Promise<Session> {
  checkEnvironmentName(environment);
  const session = await openSession(job);
  session.connection.warmUp();
  prefetchApps(session.observer, environment);
  return session;
}

export async function openApps(session: Session, environment: string): Promise<OpenApps> {
  return appsOf(session, await openEnvironment(session, environment));
}

export function appsOf(session: Session, environment: OpenEnvironment): OpenApps {
  const made = secretsMade.get(session) ?? new Map<string, string>();
  secretsMade.set(session, made);
  const newSecret: AppTarget['newSecret'] = (app, key, length) => {
    const id = [environment.context.name, app, key].join('/');
    if (!made.has(id)) made.set(id, randomSecret(length));
    return made.get(id)!;
  };
  return { ...environment, templates, newSecret };
}
