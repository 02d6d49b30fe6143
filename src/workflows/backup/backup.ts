import { lstat, stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { backupFormat, type BackupManifest, type OperatorKeys } from '../../model/backup.ts';
import { backupTargetRef, type BackupTarget } from '../../model/longhorn.ts';
import { readClusterOrApplied, readPlatform } from '../../plan/platform/state.ts';
import { encryptTo, recipientOf } from '../../secrets/age.ts';
import { runSteps, type RunOptions } from '../../steps/run-steps.ts';
import type { Step } from '../../steps/step.ts';
import type { Keyring } from '../../store/keyring.ts';
import { templates } from '../../store/templates.ts';
import { needsOperator } from '../access/colleague.ts';
import { scratchFolder } from '../apps/scratch.ts';
import type { Job } from '../job.ts';
import { platformView } from '../open-repos.ts';
import { refuseIfRestoring } from '../restore/record.ts';
import { openSession, type Session } from '../session.ts';
import { readArchive, writeArchive } from './archive.ts';
import { collectClaims, collectServer } from './collect.ts';
import { recordBackup } from './freshness.ts';
import { claimOutput } from './output-file.ts';

export interface BackupSummary {
  file: string;
  bytes: number;
  made: string;
  cluster: string;
  repos: number;
  users: number;
  claims: number;
}

export async function backUp(job: Job, file: string): Promise<BackupSummary & { hasTarget: boolean }> {
  const session = await openSession(job);
  const summary = await writeBackup(session, file);
  const target = await session.kube.get<BackupTarget>(backupTargetRef);
  return { ...summary, hasTarget: Boolean(target?.spec.backupTargetURL) };
}

/** A new file's name, for a backup that the user did not name. It is beside the keys, which outlive the cluster. */
export function automaticBackupPath({ keyring }: Session, occasion: string): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  return resolve(keyring.folder, 'backups', `${time}-${occasion}.age`);
}

/**
 * Writes every repo of the git server to `file`, and reads it back before it takes that name. In a fleet this is
 * a backup of the first cluster, which holds the members' repos. `options` is for use inside a step.
 */
export async function writeBackup(
  session: Session,
  file: string,
  options: RunOptions = session.job,
): Promise<BackupSummary> {
  if (session.colleague) throw needsOperator('make a backup');
  const home = session.job.member?.hub ?? session;
  const { job, keyring } = session;
  const { repo, branch } = home.marker;
  const [output] = await Promise.all([claimOutput(job, file, home.marker.id), refuseIfRestoring(home.kube)]);
  const [{ cluster, access }, caller, folder, identity] = await Promise.all([
    home
      .fetch(repo)
      .then(async (files) => readPlatform(await platformView(home, files), templates, readClusterOrApplied)),
    home.server.whoami(),
    scratchFolder(job),
    keyring.read('age'),
  ]);
  // To anyone else, the server lists only some of its repos.
  if (!caller.admin) throw needsOperator('make a backup');
  const recipients = [access.recoveryRecipient, await recipientOf(identity)];
  let manifest!: BackupManifest;

  const collect: Step = {
    title: 'Fetch every repo',
    async run(context) {
      const made = new Date().toISOString();
      const [server, claims, operatorKeys] = await Promise.all([
        collectServer(home.connection, { repo, branch }, folder, context),
        collectClaims(home.kube),
        sealedKeys(keyring, access.recoveryRecipient),
      ]);
      const about = { id: cluster.id, name: cluster.name, repo, branch };
      manifest = { format: backupFormat, made, cluster: about, ...server, claims, operatorKeys };
    },
  };
  const write: Step = {
    title: `Write ${file} and read it back`,
    needs: [collect],
    async run({ signal, effect }) {
      const readers = [...recipients, ...access.operators.map(({ ageRecipient }) => ageRecipient)];
      await effect('write the backup', () =>
        output.write(async (draft) => {
          await writeArchive(draft, { manifest, folder }, readers, signal);
          await readArchive(draft, [identity], { signal });
        }),
      );
      for (const { kube } of new Set([home, session]))
        await effect('record the backup', () => recordBackup(kube, manifest));
    },
  };
  await runSteps([collect, write], options);
  return summaryOf(file, manifest);
}

export async function summaryOf(file: string, manifest: BackupManifest): Promise<BackupSummary> {
  const { made, cluster, repos, users, claims } = manifest;
  const counts = { repos: repos.length, users: users.length, claims: claims.length };
  return { file, bytes: (await stat(file)).size, made, cluster: cluster.name, ...counts };
}

/** A key that the user brought may open other things too, so it stays out. */
async function sealedKeys(keyring: Keyring, recoveryRecipient: string): Promise<string> {
  const isGenerated = keyring.has('sshPrivate') && (await lstat(keyring.path('sshPrivate'))).isFile();
  const keys: OperatorKeys = {
    age: await keyring.identities('age'),
    ssh: isGenerated ? await keyring.read('sshPrivate') : undefined,
  };
  return encryptTo(recoveryRecipient, Buffer.from(JSON.stringify(keys)));
}
