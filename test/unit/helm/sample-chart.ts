import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deployment } from '../kube/control-plane.ts';

/** A Deployment of the image `.Values.image`, else of `chart-VERSION`. */
export function writeChart(folder, version = '1.0.0') {
  mkdirSync(join(folder, 'templates'), { recursive: true });
  writeFileSync(join(folder, 'Chart.yaml'), `apiVersion: v2\nname: sample\nversion: ${version}\n`);
  const image = `{{ .Values.image | default (print \`chart-\` .Chart.Version) }}`;
  const manifest = deployment('{{ .Release.Name }}', undefined, image);
  writeFileSync(join(folder, 'templates', 'deployment.yaml'), JSON.stringify(manifest));
  return folder;
}
