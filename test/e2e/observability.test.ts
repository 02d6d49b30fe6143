import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedLab, type Lab } from '../lab/harness.ts';
import { letsIn } from './support/network-policy.ts';
import { visit } from './support/visit.ts';
import { testsEverything } from './support/everything.ts';

let lab: Lab;
beforeAll(async () => {
  lab = await sharedLab();
});

const webhook = 'https://hooks.slack.com/services/not-a-real-hook';
const pcloud = (words: string, input?: string) => lab.output(['pcloud', ...words.split(' ')], { input });
const inMonitoring = async (kinds: string) => (await lab.get(kinds, '-n', 'monitoring')).items;
const claims = async () => (await inMonitoring('pvc')).map(({ metadata }) => metadata.uid);
let password: string;

// Other tests list the shared lab's volumes.
afterAll(async () => {
  const deleting = '{"spec":{"persistentVolumeReclaimPolicy":"Delete"}}';
  const volumes = (await inMonitoring('pvc')).map(({ spec }) => `pv/${spec.volumeName}`);
  await lab.kubectl('patch', ...volumes, '-p', deleting);
  await lab.kubectl('delete', 'pvc', '--all', '-n', 'monitoring');
});

test('a dry run and a bad webhook show no secret and change nothing', async () => {
  const preview = await pcloud('observability enable --dry-run --webhook-file -', webhook);
  expect(preview).toMatch(/admin-password: "?\(secret\)/);
  expect(preview).not.toContain('not-a-real-hook');
  const refused = await lab.run(['pcloud', 'observability', 'enable', '--webhook-file', '-'], {
    input: 'hunter2',
  });
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.not.stringContaining('hunter2') });
  expect((await lab.pcloud('observability', 'password')).stderr).toContain('has no Grafana');
});

test('enable ends with Grafana served, its password generated, and every part in status', async () => {
  expect(await pcloud('observability enable --webhook-file -', `${webhook}\n`)).toMatch(
    /https:\/\/grafana.pcloud.lab.test[^]*go to the webhook/,
  );
  password = (await pcloud('observability password')).trim();
  expect(password).toMatch(/^\w{24}$/);
  const ca = await pcloud('ca');
  await expect
    .poll(() => visit(lab, 'grafana.pcloud.lab.test', ca))
    .toMatchObject({ env: { GF_SECURITY_ADMIN_PASSWORD: password } });
  const { stdout } = await lab.pcloud('status', '-o', 'json');
  for (const part of ['victoria-metrics-single', 'loki', 'alloy', 'grafana']) expect(stdout).toContain(part);
  expect(await pcloud('observability enable')).toMatch(/^Nothing to change[^]*go to the webhook/);
});

test('the secrets are in no chart value and no commit, and no part may read a Secret', async () => {
  const { data } = await lab.get('secret/alert-webhook', '-n', 'monitoring');
  expect(atob(data.url)).toBe(webhook);
  await pcloud('clone observed');
  const releases = JSON.stringify(await lab.get('helmreleases', '-n', 'flux-system'));
  expect(releases).toContain('"receiver":"slack"');
  const history = await lab.output(['git', '-C', 'observed', 'log', '-p', '-3']);
  for (const secret of [password, 'not-a-real-hook']) expect(releases + history).not.toContain(secret);

  const may = async (account, verb, ...what) =>
    (
      await lab.kubectl(
        'auth',
        'can-i',
        verb,
        ...what,
        '-A',
        `--as=system:serviceaccount:monitoring:${account}`,
      )
    ).stdout;
  expect(await may('alloy', 'get', 'pods', '--subresource=log')).toBe('yes\n');
  const accounts = ['alloy', 'loki', 'kube-state-metrics'];
  expect(await Promise.all(accounts.map((account) => may(account, 'list', 'secrets')))).toEqual(
    accounts.map(() => 'no\n'),
  );
});

test("a tenant reaches nothing but Grafana's login", async () => {
  const [policies, pods] = await Promise.all([inMonitoring('networkpolicies'), inMonitoring('pods')]);
  const openTo = (namespace) =>
    pods.flatMap(({ metadata: { labels }, spec }) =>
      spec.containers
        .flatMap(({ ports = [] }) => ports.map(({ containerPort }) => containerPort))
        .filter((port) =>
          letsIn(policies, { namespace, labels: {} }, { namespace: 'monitoring', labels }, port),
        ),
    );
  expect(openTo('home')).toEqual([3000]);
  expect(openTo('monitoring')).toEqual(expect.arrayContaining([8428, 3100]));
});

test('disable keeps the volumes and the password for the next enable', async () => {
  const before = await claims();
  expect(before).toHaveLength(3);
  const file = join(await lab.claimFolder('monitoring', 'grafana'), 'mine');
  writeFileSync(file, 'a dashboard');
  await pcloud('observability disable');
  expect(await inMonitoring('deployments,statefulsets,ingresses')).toEqual([]);
  expect((await lab.kubectl('get', 'secret/alert-webhook', '-n', 'monitoring')).exitCode).toBe(1);
  expect([await claims(), readFileSync(file, 'utf8')]).toEqual([before, 'a dashboard']);
  expect((await pcloud('observability password')).trim()).toBe(password);
  if (!testsEverything) return;

  expect(await pcloud('observability enable')).toContain('off;');
  expect([await claims(), (await pcloud('observability password')).trim()]).toEqual([before, password]);
  await pcloud('observability disable');
  expect(await pcloud('observability disable')).toMatch(/^Nothing to change/);
});
