import { createHash } from 'node:crypto';
import { parse } from 'yaml';
import { base64 } from '../../cluster/credentials.ts';
import { hasCondition, named, timestamp } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { asLeader } from '../leader.ts';
import { serveWebhook } from '../webhook.ts';
import { decodeBackupUrl } from './backup-store.ts';
import { manageBackups } from './backup-target.ts';
import { upgradeEngines } from './engines.ts';
import { manageRecurringJobs } from './recurring-jobs.ts';
import { manageSnapshots, manageVolumes } from './volumes.ts';
import { flag, isRolledOut, managedByLonghorn, namespaceOf, workload } from './workloads.ts';

export const webhookNames = {
  ValidatingWebhookConfiguration: 'longhorn-webhook-validator',
  MutatingWebhookConfiguration: 'longhorn-webhook-mutator',
};
const webhookService = 'longhorn-admission-webhook';
const webhookPort = 9502;
const nodeConditions =
  'Ready Schedulable MountPropagation RequiredPackages NFSClientInstalled KernelModulesLoaded Multipathd';

export async function runManager(launch: Launch) {
  await Promise.all([
    serveAdmission(launch),
    manageNode(launch),
    asLeader(launch, 'longhorn-manager', () =>
      forEach(
        [
          applyDefaults,
          deployEngineImage,
          manageVolumes,
          upgradeEngines,
          manageSnapshots,
          manageBackups,
          manageRecurringJobs,
        ],
        (job) => job(launch),
      ),
    ),
  ]);
}

async function serveAdmission(launch: Launch) {
  const { api, worker } = launch;
  const namespace = namespaceOf(launch);
  const labels = { 'longhorn.io/admission-webhook': webhookService };
  await api.patch('Pod', worker.pod.metadata, { metadata: { labels } });
  const resources = ['volumes', 'snapshots', 'recurringjobs'];
  for (const [kind, name] of Object.entries(webhookNames)) {
    const webhook = {
      name: `${name.split('-').at(-1)}.longhorn.io`,
      clientConfig: {
        caBundle: base64(launch.ca.cert),
        service: { name: webhookService, namespace, port: webhookPort },
      },
      rules: [{ apiGroups: ['longhorn.io'], apiVersions: ['*'], operations: ['CREATE'], resources }],
      failurePolicy: 'Fail',
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await api.apply(kind, { metadata: { name }, webhooks: [webhook] });
  }
  await serveWebhook(launch, webhookService, webhookPort, async ({ kind, metadata, spec }) => {
    if (kind === 'Volume') return checkVolume(launch, metadata.name, spec);
    if (kind !== 'Snapshot' || (spec?.volume && (await api.get('Volume', { name: spec.volume, namespace }))))
      return;
    throw new Error(`failed to get volume ${spec?.volume}`);
  });
}

async function checkVolume(launch: Launch, name: string, { frontend, fromBackup }: any) {
  if (name.length > 40) throw new Error(`volume name is too long ${name}, must be less than 40 characters`);
  if (frontend !== 'blockdev') throw new Error(`invalid volume frontend specified: ${frontend}`);
  const backup = fromBackup && decodeBackupUrl(fromBackup).backup;
  if (backup && !(await launch.api.get('Backup', { name: backup, namespace: namespaceOf(launch) })))
    throw new Error(`cannot get backup ${backup}`);
}

/** Settings and the StorageClass come from the chart's ConfigMaps. */
function applyDefaults(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  const source = 'longhorn.io/last-applied-configmap';
  return reconcile(
    launch,
    [`ConfigMap?metadata.namespace=${namespace}`, 'StorageClass'],
    async (maps, classes) => {
      const settings = parse(
        named(maps, 'longhorn-default-setting', namespace)?.data['default-setting.yaml'] ?? '',
      );
      await api.create('Setting', {
        metadata: { name: 'deleting-confirmation-flag', namespace },
        value: 'false',
      });
      await forEach(Object.entries(settings ?? {}), ([name, value]) =>
        api.apply('Setting', { metadata: { name, namespace }, value: String(value) }),
      );

      const text = named(maps, 'longhorn-storageclass', namespace)?.data['storageclass.yaml'];
      const existing = named(classes, 'longhorn');
      if (!text || existing?.metadata.annotations?.[source] === text) return;
      if (existing)
        await api.remove('StorageClass', existing.metadata, {
          preconditions: { uid: existing.metadata.uid },
        });
      const storageClass = parse(text);
      storageClass.metadata.annotations = { ...storageClass.metadata.annotations, [source]: text };
      await api.create('StorageClass', storageClass);
    },
  );
}

function deployEngineImage(launch: Launch) {
  const { api } = launch;
  const namespace = namespaceOf(launch);
  const image = flag(launch, '--engine-image');
  const name = `ei-${createHash('sha512').update(image).digest('hex').slice(0, 8)}`;
  const daemonSetName = `engine-image-${name}`;
  return reconcile(
    launch,
    ['EngineImage', `DaemonSet?metadata.name=${daemonSetName}`],
    async (engines, [daemonSet]) => {
      const engine = named(engines, name, namespace);
      if (!engine)
        await api.apply('Setting', { metadata: { name: 'default-engine-image', namespace }, value: image });
      if (!engine) return api.create('EngineImage', { metadata: { name, namespace }, spec: { image } });
      if (!daemonSet)
        await api.create('DaemonSet', workload(launch, daemonSetName, [{ name: daemonSetName, image }]));
      await api.setStatus('EngineImage', engine, {
        state: isRolledOut(daemonSet) ? 'deployed' : 'deploying',
      });
    },
  );
}

/** A node is ready once its manager is; its instance manager follows the engine image. */
function manageNode(launch: Launch) {
  const { api, worker } = launch;
  const namespace = namespaceOf(launch);
  const { name } = worker.node;
  const instanceManager = `instance-manager-${name}`;
  const kinds = [`Longhorn.Node?metadata.name=${name}`, `Pod?metadata.namespace=${namespace}`, 'EngineImage'];
  return reconcile(launch, kinds, async ([node], pods, engines) => {
    if (!node)
      return api.create('Longhorn.Node', {
        metadata: { name, namespace },
        spec: { name, allowScheduling: true },
      });
    if (!hasCondition(named(pods, worker.pod.metadata.name, namespace), 'Ready')) return;
    if (!hasCondition(node, 'Ready')) {
      const conditions = nodeConditions
        .split(' ')
        .map((type) => ({ type, status: 'True', lastTransitionTime: timestamp() }));
      await api.setStatus('Longhorn.Node', node, { conditions });
    }
    if (
      named(pods, instanceManager, namespace) ||
      !engines.some(({ status }) => status?.state === 'deployed')
    )
      return;
    await api.create('Pod', {
      metadata: { name: instanceManager, namespace, labels: managedByLonghorn },
      spec: {
        nodeName: name,
        containers: [{ name: 'instance-manager', image: flag(launch, '--instance-manager-image') }],
      },
    });
  });
}
