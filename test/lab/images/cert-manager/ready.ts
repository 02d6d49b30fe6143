import { timestamp } from '../../kube/kinds.ts';
import type { Launch } from '../image.ts';

interface Readiness {
  status: string;
  reason: string;
  message: string;
}

export function setReady(
  { api }: Launch,
  kind: string,
  object: any,
  readiness: Readiness,
  rest: object = {},
) {
  const earlier = object.status?.conditions?.find(({ status }) => status === readiness.status);
  const condition = {
    type: 'Ready',
    ...readiness,
    observedGeneration: object.metadata.generation,
    lastTransitionTime: earlier?.lastTransitionTime ?? timestamp(),
  };
  return api.setStatus(kind, object, { conditions: [condition], ...rest });
}
