import { parseYamlDocuments } from '../../formats/yaml.ts';
import { awaitGone } from '../../health/await-gone.ts';
import { awaitReady } from '../../health/await-ready.ts';
import { directReader } from '../../health/reader.ts';
import { templateChart } from '../../helm/charts.ts';
import { releaseState } from '../../helm/release-records.ts';
import { kinds } from '../../kube/kinds.ts';
import { refOf } from '../../kube/objects.ts';
import { claimKey } from '../../model/backup.ts';
import { PcloudError } from '../../model/errors.ts';
import { longhornVolumeRef, type LonghornVolume } from '../../model/longhorn.ts';
import type { Manifest } from '../../model/objects.ts';
import type { Settings } from '../../model/settings.ts';
import { longhorn, softServe } from '../../plan/platform/components.ts';
import {
  claimNameOf,
  claimRef,
  retainVolume,
  volumeRef,
  type ClaimObject,
  type VolumeObject,
} from '../../plan/volumes/volume.ts';
import type { Step } from '../../steps/step.ts';
import { writeToCluster } from '../action-steps.ts';
import { gatherCharts } from '../bootstrap/charts.ts';
import { unlessGone } from '../destroy/sweep.ts';
import type { Session } from '../session.ts';
import { podsMounting } from '../volumes/owners.ts';

const { name, namespace } = softServe;
const claim = claimRef(softServe);

/** Undefined while the git server has a volume. Helm does not make a lost claim again by itself. */
export async function gitVolumeStep(session: Session, settings: Settings): Promise<Step | undefined> {
  const { kube, observer, job } = session;
  const present = await kube.get<ClaimObject>(claim);
  if (present && !(await isLost(session, present, settings))) return undefined;
  const wanted = await renderClaim(session);
  return {
    title: 'Give the git server a new volume',
    async run(context) {
      for (const former of await kube.list<VolumeObject>(kinds.PersistentVolume)) {
        if (claimNameOf(former) !== claimKey(claim)) continue;
        await context.effect('keep the former volume', () =>
          writeToCluster(kube, retainVolume(former.metadata.name)).catch(unlessGone),
        );
        job.note(`What is left of the git server's former volume is kept, as ${former.metadata.name}.`);
      }
      await context.effect('delete the lost claim', async () => {
        const pods = await podsMounting(directReader(kube), namespace, name);
        for (const ref of [claim, ...pods.map(refOf)]) await kube.delete(ref);
      });
      await awaitGone(observer, claim, context);
      await context.effect('make the claim again', () => kube.create(wanted));
      await awaitReady(observer, [{ ...kinds.Deployment, name, namespace }], context);
    },
  };
}

async function isLost(
  { kube }: Session,
  { metadata, spec }: ClaimObject,
  settings: Settings,
): Promise<boolean> {
  if (metadata.deletionTimestamp) return true;
  if (!spec.volumeName) return false;
  const volume = await kube.get<VolumeObject & { spec: { csi?: { volumeHandle: string } } }>(
    volumeRef(spec.volumeName),
  );
  if (!volume || volume.metadata.deletionTimestamp) return true;
  if (!longhorn.wanted(settings) || !volume.spec.csi) return false;
  const data = await kube.get<LonghornVolume>(longhornVolumeRef(volume.spec.csi.volumeHandle));
  return !data || data.status?.robustness === 'faulted';
}

/** With the marks by which Helm knows it for its own. */
async function renderClaim({ job, kube }: Session): Promise<Manifest> {
  const [release, [chart]] = await Promise.all([releaseState(kube, softServe), gatherCharts(job, [name])]);
  if (!release) {
    throw new PcloudError(
      'not-found',
      `the cluster has no Helm release ${namespace}/${name}`,
      'Run `pcloud repair` first.',
    );
  }
  const text = await templateChart({
    name,
    namespace,
    chartFile: chart!.file,
    values: release.values,
    signal: job.signal,
  });
  const { metadata, ...rest } = (parseYamlDocuments(text) as Manifest[]).find(
    ({ kind }) => kind === claim.kind,
  )!;
  const labels = { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' };
  const annotations = {
    ...metadata.annotations,
    'meta.helm.sh/release-name': name,
    'meta.helm.sh/release-namespace': namespace,
  };
  return { ...rest, metadata: { name, namespace, labels, annotations } };
}
