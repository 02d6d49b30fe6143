import { createHash } from 'node:crypto';
import type { Manifest } from '../../model/objects.ts';

// Longhorn names the images of the pods that it makes for itself in arguments and variables.
const imageLine =
  /^\s*(?:- )?(?:image: |value: )?"?([a-z][\w.-]*(?::\d+)?(?:\/[\w.-]+)+:v?\d[\w.-]*)"?\s*$/gm;
const neverRunAtBootstrap = /support-bundle-kit|backing-image-manager/;

export function imagesIn(renderedChart: string): string[] {
  const images = [...renderedChart.matchAll(imageLine)].map(([, image]) => image!);
  return [...new Set(images)].filter((image) => !neverRunAtBootstrap.test(image));
}

/** Makes a node pull an image. Its command does not exist, so nothing of the image runs, and the Job deletes itself. */
export function pullJob(image: string, nodeName: string): Manifest {
  const id = createHash('sha256').update(`${nodeName} ${image}`).digest('hex').slice(0, 12);
  const securityContext = {
    runAsNonRoot: true,
    runAsUser: 65534,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: `pcloud-pull-${id}`, namespace: 'kube-system' },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: 1800,
      ttlSecondsAfterFinished: 0,
      template: {
        spec: {
          nodeName,
          restartPolicy: 'Never',
          automountServiceAccountToken: false,
          containers: [{ name: 'pull', image, command: ['/pcloud-only-pulls-this-image'], securityContext }],
        },
      },
    },
  };
}
