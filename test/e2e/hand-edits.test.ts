import { beforeAll, describe, expect, test } from 'vitest';
import { type Lab, sharedLab } from '../lab/harness.ts';
import { type HandCheckout, handCheckout } from './support/hand-checkout.ts';

let lab: Lab;
let platform: HandCheckout;
beforeAll(async () => {
  lab = await sharedLab();
  platform = await handCheckout(lab);
});

const succeed = (words) => lab.output(['pcloud', ...words.split(' ')]);
const configMap = (namespace, name, value = '"1"') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: ${namespace}\ndata:\n  value: ${value}\n`;
const listing = (entry) => (text) => text.replace(/^resources:\n( *)/m, `resources:\n$1- ${entry}\n$1`);

async function failure(words) {
  const { exitCode, stderr } = await lab.pcloud(...words.split(' '));
  expect(exitCode, stderr).toBe(1);
  return stderr.slice(stderr.lastIndexOf('✗'));
}

describe('edits by hand', () => {
  const release = 'apps/podinfo/manifests/release.yaml';
  let repo: HandCheckout;
  beforeAll(async () => {
    await succeed('env create edited');
    await succeed('app install podinfo --env edited --set message=first');
    repo = await handCheckout(lab, 'edited');
  });

  test('files, patches, fields and comments survive every command', async () => {
    const patch = `patches:\n  - target: {kind: HelmRelease}\n    patch: '[{"op": "add", "path": "/spec/maxHistory", "value": 7}]'\n`;
    const edits = [
      [
        repo,
        await repo.push('Make it mine', {
          'README.md': 'My apps\n',
          'apps/kustomization.yaml': (text) => `# In order of need\n${text}`,
          'apps/podinfo/config.yaml': (text) => `${text}# Ask Zoë before changing this\n`,
          'apps/podinfo/manifests/mine.yaml': configMap('edited', 'mine'),
          'apps/podinfo/manifests/kustomization.yaml': (text) => listing('mine.yaml # keep')(text) + patch,
          [release]: (text) => text.replace('interval: 10m', 'interval: 7m # sooner'),
        }),
      ],
      [
        platform,
        await platform.push('Label the namespace', {
          'environments/edited/manifests/namespace.yaml': (text) =>
            text.replace('  labels:\n', '  labels:\n    floor: attic\n'),
        }),
      ],
    ];
    for (const command of [
      'bootstrap',
      'env create edited',
      'env set edited --domain moved.edited.test',
      'app install podinfo --env edited --name second',
      'app set podinfo --env edited --set message=second',
      'app upgrade podinfo --env edited',
      'app remove second --env edited --yes',
    ]) {
      await succeed(command);
    }

    for (const [checkout, commit] of edits) {
      await checkout.pull();
      for (const path of await checkout.lines('diff', '--name-only', `${commit}~`, commit)) {
        const added = (await checkout.git('diff', `${commit}~`, commit, '--', path)).match(
          /(?<=^\+)(?!\+\+).*/gm,
        );
        expect(checkout.read(path).split('\n'), path).toEqual(expect.arrayContaining(added));
      }
    }
    const { spec } = await lab.get('helmrelease', 'podinfo', '-n', 'edited');
    expect(spec).toMatchObject({
      interval: '7m',
      maxHistory: 7,
      values: { variables: { PODINFO_UI_MESSAGE: 'second' } },
    });
    expect((await lab.get('namespace', 'edited')).metadata.labels.floor).toBe('attic');
    expect((await lab.get('configmap', 'mine', '-n', 'edited')).data).toEqual({ value: '1' });
  });

  test('an edit that a change would overwrite stops it, and the conflict is shown', async () => {
    await repo.push('Greet by hand', {
      [release]: (text) => text.replace(/(PODINFO_UI_MESSAGE:).*/, '$1 by hand'),
    });
    const before = await repo.subjects();
    const said = await failure('app set podinfo --env edited --set message=third');
    expect(said).toContain(`${release} in the repo pcloud/edited was edited by hand`);
    expect(said).toMatch(/<<<<<<< your edit\n.*by hand\n.*=======\n.*third/);
    expect(await repo.subjects()).toEqual(before);
  });

  test("removing an app leaves the user's own files", async () => {
    await succeed('app remove podinfo --env edited --yes');
    await repo.pull();
    expect(repo.read('apps/podinfo/manifests/mine.yaml')).toBe(configMap('edited', 'mine'));
  });
});

describe("a repo that the user's commit broke", () => {
  let repo: HandCheckout;
  beforeAll(async () => {
    await succeed('env create broken');
    await succeed('app install podinfo --env broken');
    repo = await handCheckout(lab, 'broken');
  });

  const causesIn = (said) => said.match(/\S+ was changed by .*/g);
  const cause = (path, commit, subject = 'Break it') =>
    `${path} was changed by Lab in commit ${commit} "${subject}"`;
  async function revert(checkout, commit) {
    await checkout.pull();
    await checkout.git('revert', '--no-edit', commit);
    await checkout.git('push', '--quiet');
  }

  test('pcloud names a file that it cannot read and its commit, and changes nothing', async () => {
    const commit = await repo.push('Break it', { 'apps/kustomization.yaml': 'resources: [\n' });
    const before = await repo.subjects();
    const said = await failure('app install podinfo --env broken --name other');
    expect(causesIn(said)).toEqual([cause('apps/kustomization.yaml', commit)]);
    expect(await repo.subjects()).toEqual(before);
    await revert(repo, commit);
  });

  const foreignSecret = async () => {
    const recipient = /age1\w+/.exec(platform.read('access.yaml'))[0];
    const input =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: mine, namespace: broken}\nstringData: {a: b}\n';
    const encrypt = `cat | sops encrypt --age ${recipient} --encrypted-regex '^stringData$' --filename-override a.yaml`;
    return lab.output(['sh', '-c', encrypt], { input });
  };
  test.each([
    ['does not build', 'BuildFailed', async () => 'kind: [\n'],
    ['does not decrypt', 'decryption failed', foreignSecret],
    ['fails the dry run', 'dry-run failed', async () => configMap('broken', 'mine', '1')],
  ])(
    'names the file and commit when one %s, and says that its own commit waits',
    async (message, reason, text) => {
      const commit = await repo.push('Break it', {
        'mine/kustomization.yaml': 'resources: [thing.yaml]\n',
        'mine/thing.yaml': await text(),
        'kustomization.yaml': listing('mine'),
      });
      await repo.push('Write notes', { 'NOTES.md': message });
      const said = await failure(`app set podinfo --env broken --set message=${reason.split(' ')[0]}`);
      await repo.pull();
      expect(said).toContain(reason);
      expect(causesIn(said)).toEqual([cause('mine/thing.yaml', commit)]);
      expect(said).toMatch(
        new RegExp(
          `own commit ${await repo.git('rev-parse', '--short=7', 'HEAD')} .* is pushed, and applies once`,
        ),
      );
      await revert(repo, commit);
      await succeed('app set podinfo --env broken');
    },
  );

  test("looks past a merge and past pcloud's own change to the same file, which applies after the fix", async () => {
    await repo.pull();
    const commit = await repo.commit('Break it', { 'apps/kustomization.yaml': listing('ghost') });
    await succeed('app set podinfo --env broken --set message=meanwhile --no-wait');
    await repo.pull();
    await repo.git('push', '--quiet');
    const install = 'app install podinfo --env broken --name later';
    for (const run of ['first', 'second']) {
      const said = await failure(install);
      expect(causesIn(said), run).toEqual([cause('apps/kustomization.yaml', commit)]);
      expect(said).toMatch(/own commit \w+ "Install later.* is pushed/);
    }
    await repo.push('Fix it', { 'apps/kustomization.yaml': (text) => text.replace(/ *- ghost\n/, '') });
    expect(await succeed(install)).toMatch(/^Nothing to change/);
    expect((await lab.get('deployment', 'later', '-n', 'broken')).status.availableReplicas).toBe(1);
  });

  test('does the same for the platform repo', async () => {
    const path = 'environments/broken/manifests/namespace.yaml';
    const commit = await platform.push('Break it', {
      [path]: (text) => text.replace('  labels:\n', '  labels:\n    floor: "not valid"\n'),
    });
    const said = await failure('env create broken').finally(() => revert(platform, commit));
    expect(causesIn(said)).toEqual([cause(path, commit)]);
    await succeed('env create broken');
  });
});
