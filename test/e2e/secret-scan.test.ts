import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { type Lab, startLab } from '../lab/harness.ts';
import { filesUnder } from './support/files-under.ts';
import { handCheckout } from './support/hand-checkout.ts';
import { preload } from './support/preload.ts';
import { formsOf, gitObjects, unpacked } from './support/secret-scan.ts';

const random = () => randomBytes(18).toString('hex');
const given = { password: random(), changed: random(), rejected: random() };
const secrets = new Map<string, string>(Object.entries(given));
let lab: Lab;
let output = '';

const inWork = (name) => join(lab.paths.work, name);
const contentsOf = (folder) =>
  filesUnder(folder)
    .map((file) => unpacked(readFileSync(file)))
    .join('\n');

async function pcloud(words: string, exitCode = 0) {
  // Git logs the processes that it starts in turn.
  const env = {
    ...preload('spawn-hook.js'),
    SPAWN_LOG: inWork('spawns'),
    GIT_TRACE: inWork('spawns'),
    TMPDIR: inWork('tmp'),
  };
  const result = await lab.run(['pcloud', ...words.split(' '), '--verbose'], { env });
  expect(result.exitCode, `${words}\n${result.stderr}`).toBe(exitCode);
  output += result.stdout + result.stderr;
}

/** Before and after a change, so that a replaced value is looked for too. */
async function collectSecrets() {
  for (const file of filesUnder(join(lab.paths.home, '.config/pcloud')).filter((path) =>
    /(_key|\.agekey)$/.test(path),
  )) {
    secrets.set(file.split('/').at(-1), readFileSync(file, 'utf8'));
  }
  for (const { metadata, data = {} } of (await lab.get('secrets', '-A')).items) {
    for (const [key, value] of Object.entries(data)) {
      const text = atob(value);
      const isSecret = /PRIVATE KEY|AGE-SECRET-KEY/.test(text) || /TOKEN|PASSWORD/.test(key);
      if (isSecret) secrets.set(`${metadata.namespace}/${metadata.name} ${key}`, text);
    }
  }
  secrets.set(
    'kubeconfig',
    atob(parse(readFileSync(lab.paths.kubeconfig, 'utf8')).users[0].user['client-key-data']),
  );
}

async function places() {
  const repos = join(await lab.claimFolder('soft-serve', 'soft-serve'), 'repos');
  const names = readdirSync(repos, { recursive: true }).filter((name) => name.endsWith('.git'));
  expect(names.sort()).toEqual(['pcloud.git', 'pcloud/home.git']);
  const pods = (await lab.get('pods', '-A')).items.flatMap(({ spec }) => [
    ...(spec.initContainers ?? []),
    ...spec.containers,
  ]);
  return {
    git: names.flatMap((name) => gitObjects(join(repos, name)).map(unpacked)).join('\n'),
    cache: contentsOf(join(lab.paths.home, '.cache')),
    'temporary files': contentsOf(inWork('tmp')),
    output,
    logs: contentsOf(lab.paths.logs),
    'events and conditions': JSON.stringify(
      await lab.get('events,kustomizations,helmreleases,gitrepositories', '-A'),
    ),
    arguments:
      readFileSync(inWork('spawns'), 'utf8') +
      JSON.stringify(pods.map(({ command, args }) => [command, args])),
  };
}

function leaksIn(texts: Record<string, string>) {
  return Object.entries(texts).flatMap(([place, text]) =>
    [...secrets]
      .filter(([, secret]) => formsOf(secret).some((form) => text.includes(form)))
      .map(([name]) => `${name} in ${place}`),
  );
}

beforeAll(async () => {
  lab = await startLab();
  mkdirSync(inWork('tmp'));
  const smtp = (password, more = '') =>
    `smtp:\n  host: mail.lab.test\n  from: a@lab.test\n  username: me\n  password: ${password}\n${more}`;
  const files = {
    'first.yaml': smtp(given.password),
    'second.yaml': smtp(given.changed),
    'mistyped.yaml': smtp(given.rejected, '  prot: 25\n'),
    'wrong-type.yaml': smtp(`[${given.rejected}]`),
    'unparsable.yaml': smtp(`"${given.rejected}`),
    'crashing.yaml': `${smtp(given.rejected)}image: example.test/crashing:1\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(inWork(name), text);

  const vault = 'app install vaultwarden --env home';
  for (const change of ['bootstrap', 'env create home', `${vault} -f first.yaml`]) {
    await pcloud(`${change} --dry-run`);
    await pcloud(change);
  }
  await collectSecrets();
  await pcloud('app set vaultwarden --env home -f second.yaml --dry-run');
  await pcloud('app set vaultwarden --env home -f second.yaml');
  await pcloud(`${vault} -f first.yaml`, 1);
  for (const file of Object.keys(files).slice(2)) await pcloud(`${vault} --name failing -f ${file}`, 1);
  await pcloud('bootstrap --domain other.test', 1);
  for (const reader of [
    'env list -o json',
    'app list --env home -o yaml',
    'app show vaultwarden --env home',
    'ca',
    'clone mine',
  ]) {
    await pcloud(reader);
  }
  await collectSecrets();
});
afterAll(() => lab?.stop());

test('the run made every kind of secret', () => {
  expect([...secrets.keys()]).toEqual(
    expect.arrayContaining(
      [
        /^operator_key/,
        /^operator.agekey/,
        /^recovery.agekey/,
        /^flux-system\/pcloud-age/,
        /^flux-system\/pcloud-deploy-key/,
        /^home\/pcloud-age/,
        /^home\/pcloud-deploy-key/,
        /^soft-serve\/soft-serve-host-key/,
        /^cert-manager\/pcloud-ca/,
        /^home\/vaultwarden.* ADMIN_TOKEN/,
        /^home\/vaultwarden.* SMTP_PASSWORD/,
      ].map((name) => expect.stringMatching(name)),
    ),
  );
  expect([...secrets].filter(([, secret]) => formsOf(secret).length === 0).map(([name]) => name)).toEqual([]);
});

test('no secret is in a git object, the cache, the output, a log or an argument list', async () => {
  const texts = await places();
  expect(texts.arguments).toMatch(/helm upgrade --install[^]*run_command: .*ssh /);
  expect(texts.git.includes('soft-serve/templates/deployment.yaml'), 'charts are opened').toBe(true);
  expect(leaksIn(texts)).toEqual([]);
});

test('the scan finds a planted secret', async () => {
  const planted = random();
  secrets.set('planted', planted);
  const repo = await handCheckout(lab, 'home');
  // Only in history, only inside a tarball, and there only in base64 within a longer text.
  await lab.output(['sh', '-c', 'base64 -w0 > ../plant && tar -czf plant.tgz -C .. plant'], {
    cwd: repo.folder,
    input: `x: ${planted}\n`,
  });
  await repo.push('Plant', {});
  await repo.push('Hide', { 'plant.tgz': null });
  await pcloud('app list --env home');
  await pcloud(`clone ${planted}`);
  await lab.run(['curl', '-sk', `https://vaultwarden.home.lab.test/${planted}`]);
  await expect
    .poll(async () => leaksIn(await places()).sort())
    .toEqual(['arguments', 'cache', 'git', 'logs', 'output'].map((place) => `planted in ${place}`));
});
