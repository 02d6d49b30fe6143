import { existsSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { kubeconfigText, wayToCluster } from '../../kube/shared-access.ts';
import { messageOf, PcloudError } from '../../model/errors.ts';
import { accountObjects } from '../../plan/access/members.ts';
import { readNamedFile } from '../../store/user-files.ts';
import type { Session } from '../session.ts';

const oneYearInSeconds = 365 * 24 * 60 * 60;

function headerFor(name: string): string {
  return `# Issued to ${name} by \`pcloud env access add\`. Keep it secret.\n`;
}

/** Only an earlier kubeconfig of the same colleague is replaced, so a slip cannot cost an operator their own. */
export async function checkKubeconfigPath(path: string, name: string): Promise<void> {
  const hint = 'Give --kubeconfig-out a new file in a folder that you can write to.';
  if (path === '' || path === '-') {
    throw new PcloudError('invalid-input', 'a kubeconfig is a secret, so it is written only to a file', hint);
  }
  if (existsSync(path) && !(await readNamedFile(path)).toString().startsWith(headerFor(name))) {
    throw new PcloudError(
      'already-exists',
      `${path} exists, and is not a kubeconfig issued to ${name}`,
      hint,
    );
  }
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    throw new PcloudError('invalid-input', `cannot write ${path}: ${messageOf(error)}`, hint);
  });
}

/** Returns when its token expires. Deleting the account ends it sooner. */
export async function issueKubeconfig(
  { kube, job }: Session,
  holder: { cluster: string; environment: string; name: string },
  path: string,
): Promise<Date> {
  const { environment, name } = holder;
  const { status } = await kube.post<{ status: { token: string; expirationTimestamp: string } }>(
    accountObjects(environment, name).account,
    'token',
    { spec: { expirationSeconds: oneYearInSeconds } },
  );
  const way = await wayToCluster(job);
  // A colleague logs in to a bastion as themselves.
  const route = way.route?.bastion
    ? { ...way.route, bastion: { ...way.route.bastion, user: undefined } }
    : way.route;
  const context = { ...way, route, name: `${holder.cluster}-${environment}`, namespace: environment };
  await writeFileAtomic(path, headerFor(name) + kubeconfigText({ ...context, token: status.token }), {
    mode: 0o600,
  });
  const url = new URL(way.server);
  if (/^(localhost|127\..*|\[::1\]|0\.0\.0\.0)$/.test(url.hostname)) {
    job.note(
      `${path} names the server ${url.host}, as your own kubeconfig does. Change that for another machine.`,
    );
  }
  return new Date(status.expirationTimestamp);
}
