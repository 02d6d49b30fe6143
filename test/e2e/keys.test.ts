import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ageIdentitiesIn } from '../../src/model/keys.ts';
import { decryptSecret } from '../../src/secrets/sops.ts';
import { startLab, type Lab } from '../lab/harness.ts';
import { eventually } from './support/app-environment.ts';
import { runCrashing } from './support/crashes.ts';
import { testsEverything } from './support/everything.ts';
import { handCheckout, type HandCheckout } from './support/hand-checkout.ts';
import { otherMachine } from './support/other-machine.ts';
import { runRunbook } from './support/runbook.ts';

// One story on a lab of its own, since it replaces every key.
let lab: Lab;
let desktop: ReturnType<typeof otherMachine>;
let ann: ReturnType<typeof otherMachine>;
let platform: HandCheckout;
let home: HandCheckout;
let keyFolder: string;
let firstOperator: string;

const ownSecret = 'infrastructure/tenancy/manifests/own.sops.yaml';
const fluxKeyFile = 'pcloud-flux/manifests/age-key.sops.yaml';
const succeeded = { exitCode: 0 };
const failedWith = (text: string) => ({ exitCode: 1, stderr: expect.stringContaining(text) });
const pcloud = (words: string, env = {}) => lab.output(['pcloud', ...words.split(' ')], { env });
const inWork = (name: string) => join(lab.paths.work, name);
const ageKeysIn = (file: string) => ageIdentitiesIn(readFileSync(file, 'utf8'));
const access = () => platform.pull().then(() => parse(platform.read('access.yaml')));

async function secretOf(namespace: string, name: string): Promise<Record<string, string>> {
  const { data } = await lab.get('secret', name, '-n', namespace);
  return Object.fromEntries(Object.entries<string>(data).map(([key, value]) => [key, atob(value)]));
}

/** Whether plain git reads a repo with this private key. */
async function reads(privateKey: string, repo: string) {
  const file = inWork(`key-${crypto.randomUUID()}`);
  writeFileSync(file, privateKey, { mode: 0o600 });
  const ssh = (await platform.git('config', 'core.sshCommand')).replace(
    /IdentityFile="[^"]*"/,
    `IdentityFile=${file}`,
  );
  const url = new URL(`/${repo}`, await platform.git('remote', 'get-url', 'origin')).href;
  const { exitCode, stderr } = await lab.run(['git', 'ls-remote', url], { env: { GIT_SSH_COMMAND: ssh } });
  if (exitCode !== 0) expect(stderr).toContain('not authorized');
  return exitCode === 0;
}

/** The secret files at the head of a checkout that these age keys open. */
async function openedBy(identities: string[], checkout: HandCheckout) {
  await checkout.pull();
  const paths = await checkout.lines('ls-files', '*?.sops.yaml', ':!.pcloud');
  const opened = await Promise.allSettled(
    paths.map((path) => decryptSecret(checkout.read(path), identities)),
  );
  return paths.filter((_, index) => opened[index].status === 'fulfilled');
}

/** Flux fetches every repo, and decrypts with each age key, once more. */
async function expectFluxToWork() {
  const token = crypto.randomUUID();
  const annotate = (words: string) =>
    lab.output(
      `kubectl annotate ${words} --overwrite --field-manager=test reconcile.fluxcd.io/requestedAt=${token}`.split(
        ' ',
      ),
    );
  await Promise.all([
    annotate('gitrepositories --all -A'),
    annotate('kustomization env-home -n flux-system'),
    annotate('kustomization app-vaultwarden -n home'),
  ]);
  await eventually(async () => {
    const { items } = await lab.get('gitrepositories,kustomizations', '-A');
    for (const { metadata, status } of items.filter((item) => JSON.stringify(item).includes(token))) {
      expect(status.lastHandledReconcileAt, metadata.name).toBe(token);
      expect(status.conditions, metadata.name).toContainEqual(
        expect.objectContaining({ type: 'Ready', status: 'True' }),
      );
    }
  });
}

/** Returns a function that gives every report of Ready=False since. */
function watchFlux() {
  const ready = '.status.conditions[?(@.type=="Ready")]';
  const template = `jsonpath={${ready}.status} {.kind} {.metadata.name} {${ready}.message}{"\\n"}`;
  const watches = ['gitrepositories', 'kustomizations'].map((kind) =>
    lab.spawn(['kubectl', 'get', kind, '-A', '--watch', '-o', template]),
  );
  return async () => {
    for (const watch of watches) watch.kill();
    const texts = await Promise.all(watches.map(async ({ result }) => (await result).stdout));
    for (const text of texts) expect(text).toMatch(/^True /m);
    return texts.flatMap((text) => text.match(/^False .*/gm) ?? []);
  };
}

async function expectNobodyLockedOut() {
  const show = 'app show vaultwarden --env home --reveal';
  await Promise.all([
    pcloud(show).then(() => platform.pull()),
    pcloud(show, desktop.env),
    pcloud(show, ann.env),
    expectFluxToWork(),
  ]);
}

beforeAll(async () => {
  lab = await startLab();
  await pcloud('bootstrap');
  await pcloud('env create home');
  [desktop, ann] = [otherMachine(lab, 'desktop'), otherMachine(lab, 'ann')];
  const key = join(ann.home, '.ssh/id_ed25519');
  await lab.output(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-f', key]);
  await Promise.all([
    pcloud('app install vaultwarden --env home'),
    pcloud(
      `env access add ann --env home --write --ssh-key ${key}.pub --kubeconfig-out ${ann.env.KUBECONFIG}`,
    ),
  ]);
  [platform, home] = await Promise.all([handCheckout(lab), handCheckout(lab, 'home')]);
  keyFolder = /IdentityFile="([^"]*)\/operator_key"/.exec(
    await platform.git('config', 'core.sshCommand'),
  )![1];
  firstOperator = (await access()).operators[0].name;
});

afterAll(() => lab?.stop());

describe('a second operator', () => {
  let withOwnSecret: string;

  test('is set up by the runbook, and opens what was written before', async () => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: own, namespace: default}\nstringData: {word: mine}\n';
    writeFileSync(join(platform.folder, ownSecret), secret);
    await lab.output(['sops', '--encrypt', '--in-place', ownSecret], { cwd: platform.folder });
    const list = 'infrastructure/tenancy/manifests/kustomization.yaml';
    const listed = platform.read(list);
    withOwnSecret = await platform.push('Add a secret', { [list]: `${listed}  - own.sops.yaml\n` });
    await platform.push('Drop the secret', { [list]: listed, [ownSecret]: null });

    await runRunbook(lab, 'new-machine', { section: 'On a machine that works' });
    for (const file of readdirSync(inWork('desktop-keys')))
      expect(statSync(inWork(`desktop-keys/${file}`)).mode & 0o077, file).toBe(0);
    cpSync(inWork('desktop-keys'), inWork('kept-keys'), { recursive: true });
    const output = await runRunbook(lab, 'new-machine', { section: 'On the new machine', env: desktop.env });
    expect(output).toMatch(/desktop +SHA256:\S+ +age1\S+ +issued +this machine/);
    expect(await openedBy(ageKeysIn(inWork('kept-keys/operator.agekey')), platform)).toContain(fluxKeyFile);
  });

  test('bad input and dry runs change nothing', async () => {
    const before = await platform.subjects();
    const stranger = otherMachine(lab, 'stranger');
    const annKey = join(ann.home, '.ssh/id_ed25519');
    const refusals = [
      [`keys add eve --out eve --ssh-key ${annKey}.pub`, 'already belongs to'],
      ['keys add eve --out eve --age-recipient age1nonsense', 'not valid'],
      [`keys add eve --out ${keyFolder}`, 'holds other files'],
      ['keys remove dektop --yes', 'no operator "dektop"'],
      [`keys remove ${firstOperator} --yes`, 'runs with the SSH key'],
      ['keys remove desktop --yes --kubeconfig kept-keys/kubeconfig', 'runs with the kubeconfig'],
      ['keys rotate host', 'add --yes'],
    ];
    const refusedMachines = [
      [`connect kept-keys --ssh-key ${annKey}`, 'git server'],
      [`connect kept-keys --age-key ${keyFolder}/operator.agekey`, 'not that of the operator desktop'],
      ['connect kept-keys --host-key SHA256:other', 'not SHA256:other'],
    ];
    // One after another, since they share a lock.
    for (const [words, text] of refusals)
      expect(await lab.pcloud(...words.split(' '))).toMatchObject(failedWith(text));
    for (const [words, text] of refusedMachines)
      expect(await stranger.run('pcloud', ...words.split(' '))).toMatchObject(failedWith(text));
    expect(await pcloud('keys add eve --out eve --dry-run')).toContain('+  - name: eve');
    expect(await pcloud('keys rotate --all --dry-run')).toContain('# Restart the git server');
    expect([inWork('eve'), stranger.env.XDG_CONFIG_HOME, stranger.env.KUBECONFIG].filter(existsSync)).toEqual(
      [],
    );
    expect(await platform.subjects()).toEqual(before);
  });

  describe('rotation', () => {
    let old: Record<'flux' | 'home' | 'own' | 'recovery', string[]> &
      Record<'ssh' | 'fluxSsh' | 'homeSsh' | 'host', string>;
    let adminToken: string;
    let fluxFailures: ReturnType<typeof watchFlux>;

    beforeAll(async () => {
      old = {
        flux: Object.values(await secretOf('flux-system', 'pcloud-age')),
        home: Object.values(await secretOf('home', 'pcloud-age')),
        own: ageKeysIn(join(keyFolder, 'operator.agekey')),
        recovery: ageKeysIn(join(keyFolder, 'recovery.agekey')),
        ssh: readFileSync(join(keyFolder, 'operator_key'), 'utf8'),
        fluxSsh: (await secretOf('flux-system', 'pcloud-deploy-key')).identity,
        homeSsh: (await secretOf('home', 'pcloud-deploy-key')).identity,
        host: (await access()).hostKey,
      };
      adminToken = (await secretOf('home', 'vaultwarden--variables')).ADMIN_TOKEN;
      await pcloud('backup --out earlier.age');
      fluxFailures = watchFlux();
    });

    test('killed with each kind half done, it locks nobody out', async () => {
      const worstPoints = {
        admin: 'after push to pcloud: Add a new SSH key',
        recovery: 'after push to pcloud: Rotate the age keys',
        deploy: 'after push to pcloud: Rotate the deploy keys',
        host: 'after push to pcloud: Rotate the host key',
      };
      for (const [kind, at] of Object.entries(worstPoints))
        expect(await runCrashing(lab, ['keys', 'rotate', kind, '--yes'], { at })).toMatchObject({
          signal: 'SIGKILL',
        });
      await expectNobodyLockedOut();
      expect((await lab.pcloud('keys', 'list')).stderr).toMatch(
        /unfinished.*rotate admin[^]*unfinished.*rotate host/,
      );
    });

    test.runIf(testsEverything).each(['admin', 'recovery', 'deploy', 'host'])(
      'killed at every point of %s, it locks nobody out',
      { timeout: 1_200_000 },
      async (kind) => {
        const spare: string[] = [];
        for (;;) {
          const { signal, exitCode, stderr, points } = await runCrashing(
            lab,
            ['keys', 'rotate', kind, '--yes'],
            { spare },
          );
          if (!signal) return expect(exitCode, stderr).toBe(0);
          spare.push(points.at(-1)!);
          await expectNobodyLockedOut();
        }
      },
    );

    test('the runbook for a leaked key finishes those, and leaves every old key dead', async () => {
      const output = await runRunbook(lab, 'leaked-key');
      expect(output).toContain('Old commits and backups stay readable');
      expect(output).toContain('home/vaultwarden: adminToken');
      expect((await secretOf('home', 'vaultwarden--variables')).ADMIN_TOKEN).not.toBe(adminToken);
      await expectNobodyLockedOut();
      expect((await lab.pcloud('keys', 'list')).stderr).not.toMatch(/unfinished|no operator/);

      const logins = [
        reads(old.ssh, 'pcloud'),
        reads(old.fluxSsh, 'pcloud'),
        reads(old.homeSsh, 'pcloud/home'),
      ];
      expect(await Promise.all(logins)).toEqual([false, false, false]);
      expect(await openedBy([...old.flux, ...old.own, ...old.recovery], platform)).toEqual([]);
      expect(await openedBy(old.home, home)).toEqual([]);
      expect(await openedBy(ageKeysIn(inWork('recovery.agekey')).slice(0, 1), platform)).toContain(
        fluxKeyFile,
      );
      expect(ageKeysIn(inWork('recovery.agekey'))).toEqual(expect.arrayContaining(old.recovery));

      const { hostKey } = await access();
      expect(hostKey).not.toBe(old.host);
      for (const namespace of ['flux-system', 'home'])
        expect((await secretOf(namespace, 'pcloud-deploy-key')).known_hosts).toMatch(/^\S+ (\S+ )+\S+\n$/);
      for (const { env } of [desktop, ann]) {
        const pin = join(
          env.XDG_CONFIG_HOME,
          'pcloud/clusters',
          keyFolder.split('/').at(-1)!,
          'host_key.pub',
        );
        expect(readFileSync(pin, 'utf8').trim()).toBe(hostKey);
      }
    });

    test('Flux stayed Ready, but for a fetch while the git server restarted', async () => {
      const isRestart = (line: string) =>
        /^False GitRepository .*(connection (refused|reset)|EOF)/.test(line);
      expect((await fluxFailures()).filter((line) => !isRestart(line))).toEqual([]);
    });

    test('the exported recovery key opens a backup from before', async () => {
      expect(await lab.pcloud('backup', 'verify', 'earlier.age', '--key', 'recovery.agekey')).toMatchObject(
        succeeded,
      );
    });

    test('no commit gives the old Flux key the new one', async () => {
      const { 'current.agekey': current, ...retired } = await secretOf('flux-system', 'pcloud-age');
      expect(Object.keys(retired).filter((name) => !name.startsWith('retired-'))).toEqual([]);
      const commits = await platform.lines('log', '--format=%H', '--', fluxKeyFile);
      const texts = await Promise.all(
        commits.map((commit) => platform.git('show', `${commit}:${fluxKeyFile}`)),
      );
      const opened = await Promise.all(
        texts.map((text) => decryptSecret(text, Object.values(retired)).catch(() => '')),
      );
      expect(JSON.stringify(opened)).toContain(old.flux[0]);
      expect(JSON.stringify(opened)).not.toContain(current);
    });

    test('a rollback to before all that restores a secret under the new keys, and no old key', async () => {
      const before = await access();
      await pcloud(`rollback --to ${withOwnSecret} --yes`, desktop.env);
      expect(await secretOf('default', 'own')).toEqual({ word: 'mine' });
      expect(await access()).toEqual(before);
      expect(await openedBy([...old.flux, ...old.own, ...old.recovery], platform)).toEqual([]);
    });
  });
});

describe('a lost laptop', () => {
  test('is replaced from the recovery key alone, and removed', async () => {
    const fresh = otherMachine(lab, 'new-laptop');
    const env = { ...fresh.env, KUBECONFIG: lab.paths.kubeconfig };
    const wrongKey = ['pcloud', 'connect', '--recovery-key', 'kept-keys/operator.agekey', '--name', 'x'];
    expect(await lab.run(wrongKey, { env })).toMatchObject(failedWith("not the cluster's recovery key"));
    await runRunbook(lab, 'lost-laptop', { section: 'If no other machine has keys', env });
    const { spec } = await lab.get('deployment/soft-serve', '-n', 'soft-serve');
    expect(JSON.stringify(spec.template.spec.containers)).not.toContain('ADMIN_KEYS');

    const couldRead = {
      age: [
        ...ageKeysIn(inWork('kept-keys/operator.agekey')),
        ...Object.values(await secretOf('flux-system', 'pcloud-age')),
      ],
      ssh: [
        readFileSync(inWork('kept-keys/operator_key'), 'utf8'),
        (await secretOf('flux-system', 'pcloud-deploy-key')).identity,
      ],
    };
    const at = 'after push to pcloud: Remove the operator';
    expect(await runCrashing(lab, ['keys', 'remove', 'desktop', '--yes'], { at, env })).toMatchObject({
      signal: 'SIGKILL',
    });
    const replace = { 'old-laptop': 'desktop' };
    const output = await runRunbook(lab, 'lost-laptop', { section: 'Remove its operator', env, replace });
    expect(output).toContain('the deploy keys (replaced)');
    expect(output).toContain("the git server's host key (still in use");
    expect(output).not.toContain('no access.yaml gives them');

    expect(await Promise.all(couldRead.ssh.map((key) => reads(key, 'pcloud')))).toEqual([false, false]);
    expect(await openedBy(couldRead.age, platform)).toEqual([]);
    expect((await desktop.run('kubectl', 'get', 'secrets', '-A')).stderr).toMatch(
      /Forbidden|must be logged in/,
    );
    expect(await lab.pcloud('keys', 'add', 'again', '--out', 'kept-keys')).toMatchObject(
      failedWith('was revoked'),
    );
    expect(await ann.run('pcloud', 'app', 'show', 'vaultwarden', '--env', 'home', '--reveal')).toMatchObject(
      succeeded,
    );
  });
});
