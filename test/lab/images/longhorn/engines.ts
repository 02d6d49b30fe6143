import { named } from '../../kube/kinds.ts';
import { forEach, reconcile } from '../../kube/watch.ts';
import type { Launch } from '../image.ts';
import { namespaceOf } from './workloads.ts';

/** A new volume gets the default engine. Others follow only if the setting allows it, and if detached or healthy. */
export function upgradeEngines(launch: Launch) {
  return reconcile(launch, ['Volume', 'Setting', 'EngineImage'], (volumes, settings, engines) => {
    const setting = (name: string) => named(settings, name, namespaceOf(launch))?.value;
    const image = setting('default-engine-image');
    const isDeployed = engines.some(
      ({ spec, status }) => spec.image === image && status?.state === 'deployed',
    );
    const isAutomatic = Number(setting('concurrent-automatic-engine-upgrade-per-node-limit')) > 0;
    return forEach(volumes, ({ metadata, spec, status }) => {
      const canMove = status?.state === 'detached' || status?.robustness === 'healthy';
      if (spec.image === image || (spec.image && !(isAutomatic && isDeployed && canMove))) return;
      return launch.api.patch('Volume', metadata, { spec: { image } });
    });
  });
}
