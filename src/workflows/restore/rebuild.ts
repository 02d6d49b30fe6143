import { claimKey } from '../../model/backup.ts';
import { publishedHostKey } from '../../model/host-keys.ts';
import { writeBackupLogin } from '../../plan/backup/login.ts';
import { backupsByClaim, type VolumeBackup } from '../../plan/backup/volume-backups.ts';
import { withOperator } from '../../plan/keys/operators.ts';
import { longhorn, metallb, softServe } from '../../plan/platform/components.ts';
import { claimsToRestore } from '../../plan/restore/claims.ts';
import { readFirstSecrets, readFluxManifests } from '../../plan/restore/platform-keys.ts';
import { awaitLonghornUsable } from '../../health/longhorn.ts';
import type { Step } from '../../steps/step.ts';
import { readVolumeBackups, useTarget } from '../backup/target.ts';
import {
  fluxStep,
  gitServerStep,
  handOverStep,
  loadBalancerStep,
  storageStep,
} from '../bootstrap/component-steps.ts';
import { startEarlyPulls } from '../bootstrap/early-pulls.ts';
import { writeMarker } from '../cluster-marker.ts';
import { partsOf } from '../doctor/other-parts.ts';
import { pinHostKey } from '../keys/pinned-host-key.ts';
import { Session } from '../session.ts';
import { adaptRepos } from './adapt.ts';
import { checkForRestore } from './checks.ts';
import { readServerRefs, refsAhead, refuseIfDiverged } from './compare.ts';
import { keptDataIn, type Contents } from './contents.ts';
import { fillRepos, fillUsers } from './fill-server.ts';
import { fitToCluster } from './fit.ts';
import { catchUpWithFleet } from './fleet.ts';
import { chooseOperator } from './operator.ts';
import { writeRestoreRecord } from './record.ts';
import type { Restoration } from './restoration.ts';
import { provideVolumes } from './volume-steps.ts';

/** From an empty cluster to one that Flux runs. Flux starts no app before the hand-over, which is last. */
export async function rebuildSteps(
  restoration: Restoration,
  contents: Contents,
): Promise<{ session: Session; steps: Step[] }> {
  const { job, kube, wish } = restoration;
  const { backup, platform: former, environments } = contents;
  const secrets = await readFirstSecrets(former);
  const operator = await chooseOperator(restoration, backup.manifest, former.access);
  const { inForce, cluster, charts, hasLonghorn } = await fitToCluster(restoration, contents);
  const { settings } = cluster;
  const { survey } = await checkForRestore(restoration, settings);
  const access = { ...former.access, ...(operator.toAdd && withOperator(former.access, operator.toAdd)) };
  const platform = { ...former, cluster, access };
  const login = await writeBackupLogin(platform, restoration.login);
  const flux = await readFluxManifests(former);

  const marker = {
    id: cluster.id,
    gitAddress: settings.softServeIp,
    ...publishedHostKey(access),
    repo: settings.repo,
    branch: settings.branch,
    components: partsOf(settings).join(','),
    recoveryRecipient: access.recoveryRecipient,
  };
  const session = new Session(job, kube, marker, operator.identity);
  session.keyring.borrowed = restoration.identities;
  const { observer } = session;
  const site = { observer, platform, charts };

  const keys: Step = {
    title: 'Save the keys',
    async run({ effect }) {
      await effect('save the keys', () => operator.save().then(() => pinHostKey(session.keyring, marker)));
      await effect('record the restore', () => writeRestoreRecord(kube, {}));
      await effect('mark the cluster', () => writeMarker(kube, marker));
    },
  };
  const pulls: Step = {
    title: 'Start pulling images',
    needs: [keys],
    run: (context) => startEarlyPulls({ session, survey, platform, charts }, context),
  };
  const loadBalancer = loadBalancerStep(site, [keys]);
  // Flux will bring the values in line when it adopts the release.
  const storage: Step = hasLonghorn
    ? { title: 'Wait for Longhorn', needs: [keys], run: (context) => awaitLonghornUsable(observer, context) }
    : storageStep(site, [keys]);
  const controllers = fluxStep(site, flux, [keys]);
  const gitServer = gitServerStep(site, secrets.hostKey, [keys, loadBalancer, storage]);
  const repos: Step = {
    title: 'Put the repos and users back',
    needs: [gitServer],
    async run(context) {
      const server = await readServerRefs(session);
      const ahead = await refsAhead(server, backup);
      await refuseIfDiverged(session, ahead, backup);
      await fillRepos(session, { backup, server, ahead, later: new Map() }, context);
      await catchUpWithFleet(session, { backup, ahead, mayDrop: wish.discardNewer ?? false }, context);
      await fillUsers(session, backup, context);
      const change = { operator: operator.toAdd, former: inForce, cluster, charts, login: restoration.login };
      await adaptRepos(session, change, context);
    },
  };
  const volumes: Step = {
    title: 'Put the volumes back',
    needs: [keys, storage],
    async run(context) {
      const url = wish.skipVolumes ? undefined : settings.backups?.target;
      let found: VolumeBackup[] = [];
      if (url) {
        await useTarget(kube, url, login, context);
        found = await readVolumeBackups(observer, url, context, job.note, withoutTarget);
      }
      const backups = backupsByClaim(found, cluster.id, restoration.at);
      const [git] = backups.get(claimKey(softServe)) ?? [];
      if (git && Date.parse(git.time) > Date.parse(backup.manifest.made))
        job.note(`! The backup target has the repos as of ${git.time}, which is later than the file.`);
      const newest = [...backups.values()].map(([first]) => first!);
      const { claims: listed, made } = backup.manifest;
      const claims = claimsToRestore(listed, environments, newest, made, await keptDataIn(backup));
      const due = new Set([softServe, ...claims].map(claimKey));
      const left = [...backups.keys()].filter((key) => !due.has(key));
      if (left.length > 0)
        job.note(
          `! These have backups, but seem not to have existed at ${made}, and are not restored: ${left.join(', ')}`,
        );
      const replicas = settings.volumeDefaultReplicaCount;
      const startEmpty = wish.startEmpty ?? false;
      await provideVolumes(observer, { claims, backups, replicas, startEmpty, note: job.note }, context);
    },
  };
  const steps = [
    keys,
    pulls,
    ...(metallb.wanted(settings) ? [loadBalancer] : []),
    ...(longhorn.wanted(settings) ? [storage] : []),
    controllers,
    gitServer,
    repos,
    volumes,
    handOverStep(site, secrets.flux, [repos, volumes, controllers]),
  ];
  return { session, steps };
}

const withoutTarget = 'If it is gone for good, --skip-volumes goes on and leaves the apps with data stopped.';
