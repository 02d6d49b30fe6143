import { PcloudError } from '../../model/errors.ts';
import { checkName } from '../../model/names.ts';
import { appNames } from '../../plan/apps/record.ts';
import { awaitApp } from '../../plan/apps/waits.ts';
import { awaitEnvironmentRoot } from '../../plan/environments/unit.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { Step } from '../../steps/step.ts';
import { stepFor } from '../action-steps.ts';
import { openAppSession } from '../apps/open-apps.ts';
import type { Job } from '../job.ts';
import { openEnvironment } from '../open-repos.ts';
import { awaitServed, urlsOfApp } from './await-served.ts';

export interface WaitWish {
  environment: string;
  /** Default: all of the environment's. */
  apps: string[];
  /** Marks them as identity providers, with the issuer at this path. */
  oidcPath?: string;
}

/** Until each app runs the head of its repo, is healthy, and is served. Returns their URLs. */
export async function waitForApps(job: Job, wish: WaitWish): Promise<{ name: string; urls: string[] }[]> {
  const { environment, oidcPath } = wish;
  for (const name of wish.apps) checkName('app', name);
  checkIssuerPath(oidcPath);
  const session = await openAppSession(job, environment);
  const { draft, context } = await openEnvironment(session, environment);
  if (context.suspended) {
    throw new PcloudError(
      'refused',
      `the environment "${environment}" is suspended, so nothing runs in it`,
      `Start it with \`pcloud env resume ${environment}\`.`,
    );
  }
  const known = await appNames(draft);
  const unknown = wish.apps.find((name) => !known.includes(name));
  if (unknown) {
    const hint = `\`pcloud app list --env ${environment}\` lists those that it has.`;
    throw new PcloudError('not-found', `${environment} has no app "${unknown}"`, hint);
  }

  const names = wish.apps.length > 0 ? [...new Set(wish.apps)] : known;
  const applied = stepFor(session, awaitEnvironmentRoot(environment, context.repo));
  const results = names.map((name) => ({ name, urls: [] as string[] }));
  const steps = results.flatMap((result): Step[] => {
    const { served: wanted, ...start } = awaitApp(context, result.name);
    const app = { ...wanted, oidcPath };
    const healthy = stepFor(session, start, [applied]);
    const served: Step = {
      title: `Reach ${app.name}`,
      needs: [healthy],
      async run(step) {
        result.urls = [...new Set((await urlsOfApp(session, app)).map(({ url }) => url))];
        checkHasCertificate(result, oidcPath);
        await awaitServed(session, app, step);
      },
    };
    return [healthy, served];
  });
  await runSteps([applied, ...steps], job);
  return results;
}

function checkIssuerPath(path = '/'): void {
  if (/^\/[\w./~-]*$/.test(path)) return;
  throw new PcloudError(
    'invalid-input',
    `${JSON.stringify(path)} is not the path of an issuer`,
    'Give one such as / or /realms/home.',
  );
}

/** An app without any URL, such as a database, is done once it is healthy. */
function checkHasCertificate({ name, urls }: { name: string; urls: string[] }, oidcPath?: string): void {
  if (urls.some((url) => url.startsWith('https:')) || (urls.length === 0 && !oidcPath)) return;
  throw new PcloudError(
    'unhealthy',
    `${name} has no HTTPS URL, so it will never serve a certificate of its own`,
    'Give it an Ingress with a tls section and the annotation cert-manager.io/cluster-issuer.',
  );
}
