import { PcloudError } from '../../model/errors.ts';
import { rerenderApps } from '../../plan/apps/put-app.ts';
import {
  registriesOf,
  registryHost,
  writeRegistries,
  type RegistryLogin,
} from '../../plan/apps/registries.ts';
import { awaitApps } from '../../plan/apps/waits.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { openApps, openAppSession } from './open-apps.ts';

export async function listRegistries(
  job: Job,
  environment: string,
): Promise<{ name: string; username: string }[]> {
  const { draft } = await openApps(await openAppSession(job, environment), environment);
  return (await registriesOf(draft)).map(({ registry, username }) => ({ name: registry, username }));
}

export function addRegistry(job: Job, environment: string, login: RegistryLogin): Promise<Outcome<string>> {
  if (login.username === '' || login.password === '')
    throw new PcloudError('invalid-input', 'the user name or the password is empty', 'Give both.');
  const registry = registryHost(login.registry);
  return changeLogin(job, environment, registry, { ...login, registry });
}

export function removeRegistry(job: Job, environment: string, registry: string): Promise<Outcome<string>> {
  return changeLogin(job, environment, registryHost(registry));
}

async function changeLogin(
  job: Job,
  environment: string,
  registry: string,
  login?: RegistryLogin,
): Promise<Outcome<string>> {
  const session = await openAppSession(job, environment);
  return carryOut(session, async () => {
    const apps = await openApps(session, environment);
    const present = await registriesOf(apps.draft);
    const others = present.filter((each) => each.registry !== registry);
    if (login ?? others.length < present.length) {
      const logins = [...others, ...(login ? [login] : [])];
      await writeRegistries(
        apps,
        logins.toSorted((a, b) => (a.registry < b.registry ? -1 : 1)),
      );
      await rerenderApps(apps);
    }
    const commit = apps.draft.commit(`${login ? 'Store' : 'Remove'} the login for ${registry}`);
    // Not for the apps: one that is broken for another reason is no failure of this command.
    return { plan: [...commit, ...awaitApps(apps.context, [])], result: registry };
  });
}
