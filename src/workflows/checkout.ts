import { cloneCheckout } from '../git/checkout.ts';
import { knownHostsLine } from '../ssh/keys.ts';
import { needsOperator } from './access/colleague.ts';
import type { Job } from './job.ts';
import { openEnvironment } from './open-repos.ts';
import { openSession } from './session.ts';

/** Clones the platform repo, or an environment's, and returns its URL. */
export async function checkOut(job: Job, folder: string, environment?: string): Promise<string> {
  const session = await openSession(job);
  const { keyring, marker, connection } = session;
  if (environment === undefined && session.colleague) throw needsOperator('clone the platform repo');
  const repo =
    environment === undefined ? marker.repo : (await openEnvironment(session, environment)).context.repo;
  const url = session.repoUrl(repo);
  await keyring.write('knownHosts', knownHostsLine(connection.address));
  await cloneCheckout({
    url,
    folder,
    branch: marker.branch,
    // Without this file ssh asks the agent for the key in the .pub beside it, so the path outlasts any rotation.
    identityFile: session.colleague?.keyPath ?? keyring.path('sshPrivate'),
    knownHostsFile: keyring.path('knownHosts'),
    bastion: (job.member?.hub ?? session).kube.route.bastion,
    signal: job.signal,
  });
  return url;
}
