import type { RemovedOperator } from '../workflows/keys/remove.ts';
import type { Rotated } from '../workflows/keys/rotate.ts';
import { oneLine } from './output.ts';

export function describeRemoval(name: string, removed: RemovedOperator): string {
  const { exposure, environments, members } = removed;
  const fate = (isKnown: boolean, kind: string): string =>
    isKnown ? `still in use: pcloud keys rotate ${kind}` : 'replaced';
  const apps = environments.length > 0 ? `the secrets of the apps in ${environments.join(', ')}` : undefined;
  return paragraphs(
    [`${name} is no operator: their SSH key, age key and kubeconfig from pcloud are revoked.`],
    listed('They could have read every commit and backup up to now, and in those:', [
      `the age keys of Flux and of each environment (${fate(exposure.ageKeys, 'age deploy')})`,
      `the deploy keys (${fate(exposure.deployKeys, 'age deploy')})`,
      `the git server's host key (${fate(exposure.hostKey, 'host')})`,
      `the recovery key, if they had a copy (${fate(exposure.recoveryKey, '--all')})`,
      apps && `${apps} (generated ones: pcloud keys rotate secrets; your own: pcloud app set)`,
      'the key of the private CA, which pcloud does not replace',
      'any DNS token, and any login of a share, a registry or a backup target (change each at its source)',
      members.length > 0 && `the same of the members ${members.join(', ')}`,
    ]),
    [
      "As an admin they could also read the other operators' kubeconfig tokens, and leave anything behind.",
      'A kubeconfig that pcloud did not issue, and their logins to the hosts, still work.',
      'An earlier backup still names them, so make a new one.',
    ],
    listed('These git users have a key or a right that no access.yaml gives them:', removed.unrecordedUsers),
    leftFiles(removed.leftFiles),
  );
}

export function describeRotation(rotated: Rotated): string {
  const { kinds, secrets } = rotated;
  const has = (kind: Rotated['kinds'][number]): boolean => kinds.includes(kind);
  const named = (replaced: boolean): string[] =>
    secrets.filter((secret) => secret.replaced === replaced).map(({ app, key }) => `${app}: ${key}`);
  return paragraphs(
    has('admin') && [`Your SSH key is now ${rotated.adminKey}. The git server refuses the old one.`],
    has('deploy') && ['Flux reads every repo with a new deploy key. The git server refuses the old ones.'],
    has('host') && [
      `The git server's host key is now ${rotated.hostKey}.`,
      'Other machines, and their checkouts, follow with their next pcloud command. For plain ssh, the known_hosts line is:',
      `  ${rotated.knownHostsLine}`,
    ],
    has('age') &&
      listed(
        'The age keys are replaced. Old commits and backups stay readable to the old ones. If one of those has leaked, so have:',
        [
          !has('deploy') && 'the deploy keys (pcloud keys rotate deploy)',
          !has('host') && "the git server's host key (pcloud keys rotate host)",
          !has('secrets') && "the apps' generated secrets (pcloud keys rotate secrets)",
          "the secret values that you gave, and the private CA's key",
        ],
      ),
    has('recovery') && [
      `There is a new recovery key in ${rotated.recoveryFile}.`,
      'Store what `pcloud keys export` prints away from the cluster, and make a new backup.',
      'Keep the old key too, for earlier backups.',
    ],
    has('secrets') && secrets.length === 0 && ['No app has a generated secret.'],
    listed('Replaced (`pcloud app show APP --reveal` prints them):', named(true)),
    listed(
      "Not replaced, since the app's data or identity may depend on them. Change them inside the app:",
      named(false),
    ),
    leftFiles(rotated.leftFiles),
  );
}

function leftFiles(files: string[]): string[] {
  return listed(
    'These files still name a retired key, and pcloud cannot rewrite them. Encrypt them again with sops:',
    files,
  );
}

/** Nothing if there are no items. */
function listed(heading: string, items: (string | false | undefined)[]): string[] {
  const lines = items.flatMap((item) => (item ? [`  - ${oneLine(item)}`] : []));
  return lines.length > 0 ? [heading, ...lines] : [];
}

function paragraphs(...parts: (string[] | false)[]): string {
  return parts.flatMap((lines) => (lines && lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}
