import { tenantAccount } from '../../model/flux-objects.ts';
import type { RepoAccess } from '../../model/git-server.ts';
import { publishedHostKey } from '../../model/host-keys.ts';
import { accessNamespace, cardName, type AccessCard } from '../../model/membership.ts';
import { environmentRepo, gitUser } from '../../model/names.ts';
import type { ObjectRef } from '../../model/objects.ts';
import type { EnvironmentRecord } from '../../model/records.ts';
import { contextOf } from '../environments/records.ts';
import type { Platform } from '../platform/state.ts';

/** A colleague or a CI job that holds one environment. */
export interface Member {
  name: string;
  sshKey: string;
  access: RepoAccess;
}

type Records = Pick<Platform, 'cluster' | 'access'>;

export function memberUserName({ cluster }: Records, name: string): string {
  return gitUser(cluster.name, 'user', name);
}

export function membersOf(records: Records, environment: string): Member[] {
  const repo = environmentRepo(records.cluster.settings.repo, environment);
  const prefix = memberUserName(records, '');
  return records.access.users.flatMap(({ name, sshKey, grants }) => {
    const grant = name.startsWith(prefix) && grants.find((candidate) => candidate.repo === repo);
    return grant ? [{ name: name.slice(prefix.length), sshKey, access: grant.access }] : [];
  });
}

/** What gives a member with write access their rights in the cluster. */
export function accountObjects(environment: string, name: string): Record<'account' | 'binding', ObjectRef> {
  return {
    account: {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      name: `${environment}--${name}`,
      namespace: accessNamespace,
    },
    binding: {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'RoleBinding',
      name: `${tenantAccount}-access-${name}`,
      namespace: environment,
    },
  };
}

/** The data of `templates/environment/access.yaml.hbs`. */
export function accessTemplateData(records: Records, record: EnvironmentRecord): object {
  const { cluster, access } = records;
  const writers = membersOf(records, record.name).filter((member) => member.access === 'read-write');
  const card: AccessCard = {
    format: cluster.format,
    id: cluster.id,
    gitAddress: cluster.settings.softServeIp,
    ...publishedHostKey(access),
    repo: cluster.settings.repo,
    branch: cluster.settings.branch,
    context: contextOf(cluster, record),
    sshKeys: writers.map(({ sshKey }) => sshKey),
  };
  return {
    writers: writers.map(({ name }) => accountObjects(record.name, name)),
    cardName,
    card: JSON.stringify(card),
  };
}
