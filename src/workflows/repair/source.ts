import type { FluxObject } from '../../flux/objects.ts';
import { mergeValues, parseAssignments } from '../../formats/values.ts';
import { judgeMember } from '../../health/judge-unit.ts';
import { directReader } from '../../health/reader.ts';
import { kinds } from '../../kube/kinds.ts';
import { hasCode, PcloudError } from '../../model/errors.ts';
import { fluxNamespace } from '../../model/names.ts';
import type { RepoFiles } from '../../model/repo-files.ts';
import { settingsSchema, type Settings } from '../../model/settings.ts';
import { without } from '../../plan/apps/value-input.ts';
import { changesBetween } from '../../plan/platform/change-settings.ts';
import { longhorn, softServe } from '../../plan/platform/components.ts';
import { readClusterOrApplied, readPlatform, type Platform } from '../../plan/platform/state.ts';
import { foundationOf, foundationSettings, withFoundationSettings } from '../../plan/repair/foundation.ts';
import { inForce } from '../../plan/upgrade/write.ts';
import { templates } from '../../store/templates.ts';
import { filesIn, openBackup } from '../backup/open-backup.ts';
import { platformView } from '../open-repos.ts';
import { settingPath } from '../platform/config.ts';
import { dnsTokenSource } from '../platform/dns-token.ts';
import { checkLonghornVersion } from '../platform/longhorn-version.ts';
import { readInForce, stageSettings } from '../platform/reconfigure.ts';
import type { Session } from '../session.ts';

export interface RepairWish {
  /** Each as `KEY=VALUE`. */
  assignments: string[];
  unset: string[];
  undo?: boolean;
  backup?: string;
}

export const repairSubject = 'Repair the platform';

export interface Fix {
  /** The commit that the repair sets out from. */
  start: string;
  /** Its draft holds the foundation as it is to be. */
  platform: Platform;
  /** Says where that comes from. */
  origin: string;
}

export async function readFix(session: Session, wish: RepairWish): Promise<Fix> {
  const given = parseAssignments(wish.assignments, settingsSchema, 'repair');
  const unset = wish.unset.map((key) => settingPath(key, '--unset'));
  const { files, where } = await startingPoint(session, wish.backup);
  const start = files.head!;
  let platform = await openAt(session, files);
  let origin = `commit ${start.slice(0, 7)}, ${where}`;
  const undone = wish.undo && (await lastChange(session, start, platform.cluster.settings));
  if (undone) {
    const { parent, subject } = undone;
    platform = await openAt(session, session.repo(session.marker.repo).at(parent));
    origin = `commit ${parent.slice(0, 7)}, from before "${subject}"`;
  }
  const { settings } = platform.cluster;
  const wanted = mergeValues(unset.reduce(without, settings), given) as Settings;
  const [other] = changesBetween(withFoundationSettings(settings, wanted), wanted).filter(
    ({ key }) => key !== 'chartValues',
  );
  if (other) {
    throw new PcloudError(
      'invalid-input',
      `git does not depend on ${other.key}`,
      `Change it with \`pcloud config set\` once git is back. repair takes ${foundationSettings.join(', ')}.`,
    );
  }
  await stageSettings(session, platform, await readInForce(platform), wanted, dnsTokenSource(session.job));
  if (longhorn.wanted(settings)) await checkLonghornVersion(session.kube, platform, longhorn);
  return { start, platform, origin };
}

/** As it is in force, which a broken or unapplied edit of `cluster.yaml` does not change. */
export async function openAt(session: Session, files: RepoFiles): Promise<Platform> {
  return inForce(await readPlatform(await platformView(session, files), templates, readClusterOrApplied));
}

async function startingPoint(
  session: Session,
  backupFile?: string,
): Promise<{ files: RepoFiles; where: string }> {
  const { job, kube, marker, keyring } = session;
  const repo = session.repo(marker.repo);
  if (backupFile !== undefined) {
    const backup = await openBackup(job, backupFile, await keyring.identities('age'));
    const files = await filesIn(backup, marker.repo);
    if (backup.manifest.cluster.id === (marker.hub ?? marker.id) && files.head)
      return { files, where: `from ${backupFile}` };
    throw new PcloudError('refused', `${backupFile} is a backup of another cluster`, 'Nothing was changed.');
  }
  // An earlier run may have brought git back, with the fault still at its head.
  if (marker.repair && (await isHeldBack(session)))
    return { files: repo.at(marker.repair), where: 'where an unfinished repair set out' };
  const server = { ...kinds.Deployment, name: softServe.name, namespace: softServe.namespace };
  if (marker.hub ?? (await judgeMember(server, directReader(kube))).state === 'ready') {
    try {
      const files = await session.fetch(marker.repo);
      if (files.head) return { files, where: 'the head of the repo' };
    } catch (error) {
      if (!hasCode(error, 'unreachable')) throw error;
    }
  }
  const files = await repo.lastFetched();
  if (files.head) return { files, where: 'the newest that this machine has seen' };
  throw new PcloudError(
    'not-found',
    'git is down, and this machine holds no copy of the platform repo',
    'Give a backup with --backup FILE, or run this on a machine that has used pcloud lately.',
  );
}

/** If not, someone has ended that repair by hand. */
async function isHeldBack({ kube }: Session): Promise<boolean> {
  const lists = [kinds.Kustomization, kinds.HelmRelease].map((kind) =>
    kube.list<FluxObject>(kind, { namespace: fluxNamespace }),
  );
  return (await Promise.all(lists)).flat().some(({ spec }) => spec.suspend);
}

/** Undefined if it was a repair, whose undoing would bring the fault back. */
async function lastChange(
  session: Session,
  from: string,
  settings: Settings,
): Promise<{ parent: string; subject: string } | undefined> {
  const repo = session.repo(session.marker.repo);
  const folders = foundationOf(settings).map(({ folder }) => `${folder}/`);
  const isFoundation = (path: string): boolean =>
    !path.endsWith('.sops.yaml') && folders.some((folder) => path.startsWith(folder));
  for (const {
    id,
    parents: [parent],
    message,
  } of await repo.log({ from })) {
    if (!parent || !(await repo.changedPaths(parent, id)).some(isFoundation)) continue;
    const subject = message.split('\n')[0]!;
    return subject === repairSubject ? undefined : { parent, subject };
  }
  throw new PcloudError('not-found', 'no commit has changed a part that git depends on', 'Leave out --undo.');
}
