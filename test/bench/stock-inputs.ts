// What a user of the stock tools has on disk before the clock starts: keys, values and manifests.
// They come from pcloud's own templates, so that both sides build the same thing.
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toYaml } from '../../src/formats/yaml.ts';
import { withDefaults } from '../../src/formats/values.ts';
import { noFiles } from '../../src/git/commit-files.ts';
import { upstreamCharts } from '../../src/model/versions.ts';
import { catalogOf, loadEntry } from '../../src/plan/catalog/catalog.ts';
import { renderApp } from '../../src/plan/catalog/render-app.ts';
import { contextOf } from '../../src/plan/environments/records.ts';
import { writeEnvironment } from '../../src/plan/environments/unit.ts';
import { valuesOf, wantedComponents } from '../../src/plan/platform/components.ts';
import { planPlatformRepo } from '../../src/plan/platform/first-commit.ts';
import { completeSettings } from '../../src/plan/platform/settings.ts';
import { platformOf } from '../../src/plan/platform/state.ts';
import { generateAgeKey } from '../../src/secrets/age.ts';
import { generateCa } from '../../src/secrets/ca.ts';
import { generateSshKey } from '../../src/ssh/keys.ts';
import { ownChartVersion, packOwnChart } from '../../src/store/own-charts.ts';
import { templates } from '../../src/store/templates.ts';
import { viewOf } from '../../src/workflows/open-repos.ts';
import type { Lab } from '../lab/harness.ts';
import { addressPool, domain, ingressIp } from '../lab/layout.ts';

export const gitIp = addressPool.split('-')[0];

export async function writeStockInputs(lab: Lab) {
  const write = async (path: string, content: string | Buffer) => {
    const file = join(lab.paths.work, 'inputs', path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content, { mode: 0o600 });
  };
  const [admin, host, deploy] = ['admin', 'host', 'flux'].map(generateSshKey);
  const [flux, ca] = await Promise.all([generateAgeKey(), generateCa('stock')]);
  const facts = { workerNodes: 1, nodeAddresses: new Map(), serviceAddresses: new Map() };
  const settings = completeSettings({ addressPool: [addressPool], ingressIp, domain }, facts);
  const versions = Object.fromEntries(
    wantedComponents(settings).map(({ name }) => [
      name,
      upstreamCharts[name]?.version ?? ownChartVersion(name),
    ]),
  );
  const cluster = { format: 1, name: 'lab', id: 'stock', settings, versions };
  const operators = [{ name: 'admin', sshKey: admin.publicKey, ageRecipient: flux.recipient }];
  const recipients = { recoveryRecipient: flux.recipient, fluxRecipient: flux.recipient };
  const access = { hostKey: host.publicKey, ...recipients, operators, users: [] };

  const platform = platformOf(viewOf('pcloud', noFiles, []), cluster, access, templates);
  await planPlatformRepo(platform, { keys: { host, deploy, flux, ca }, flux: [], charts: new Map() });
  const environment = { name: 'the-environment' };
  await writeEnvironment(platform, environment);
  for (const [path, file] of platform.draft.commit('')[0].files) {
    await write(path, 'content' in file! ? file.content : toYaml(file!.secret));
  }
  for (const component of wantedComponents(settings)) {
    await write(`values/${component.name}.yaml`, toYaml(valuesOf(component, cluster, access)));
  }
  const podinfo = loadEntry(catalogOf(templates), 'podinfo');
  const input = { name: 'the-app', environment: contextOf(cluster, environment), generated: {} };
  for (const [file, values] of Object.entries({ app: {}, 'app-with-message': { message: 'the-message' } })) {
    const app = renderApp(podinfo, { ...input, values: withDefaults(values, podinfo.schema) });
    await write(`values/${file}.yaml`, toYaml(app.chartValues));
  }

  await cp(lab.paths.charts, join(lab.paths.work, 'inputs/charts'), { recursive: true });
  await write(`charts/soft-serve-${versions['soft-serve']}.tgz`, await packOwnChart('soft-serve'));
  await write('app.tgz', await packOwnChart('app'));
  await write('admin_key', admin.privateKey);
  await write('known_hosts', `${gitIp} ${host.publicKey}\n`);
  await write('age.agekey', flux.identity);
  await write('age.recipient', flux.recipient);
  await write('ca.crt', ca.certificate);
}
