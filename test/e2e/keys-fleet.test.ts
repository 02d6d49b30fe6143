import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ageIdentitiesIn } from '../../src/model/keys.ts';
import { decryptSecret } from '../../src/secrets/sops.ts';
import { startLab, type Lab } from '../lab/harness.ts';
import { runCrashing } from './support/crashes.ts';
import { testsEverything } from './support/everything.ts';
import { handCheckout, type HandCheckout } from './support/hand-checkout.ts';
import { otherMachine } from './support/other-machine.ts';

describe.runIf(testsEverything)('keys in a fleet', () => {
  let lab: Lab;
  let edge;
  let hub: HandCheckout;
  let desktop: ReturnType<typeof otherMachine>;

  const pcloud = (words: string, env = {}) => lab.output(['pcloud', ...words.split(' ')], { env });
  const onEdge = async (namespace: string, secret: string, key: string) =>
    atob((await lab.get('secret', secret, '-n', namespace, '--context', edge.context)).data[key]);
  const edgeKeys = () =>
    Promise.all(
      ['flux-system', 'shop'].flatMap((namespace) => [
        onEdge(namespace, 'pcloud-age', 'current.agekey'),
        onEdge(namespace, 'pcloud-deploy-key', 'identity'),
      ]),
    );
  const fileOf = async (repo: string, path: string) => {
    await hub.git(
      'fetch',
      '--quiet',
      new URL(`/${repo}`, await hub.git('remote', 'get-url', 'origin')).href,
      'main',
    );
    return hub.git('show', `FETCH_HEAD:${path}`);
  };

  beforeAll(async () => {
    lab = await startLab();
    [edge] = await Promise.all([lab.addCluster('edge'), pcloud('bootstrap')]);
    await pcloud(
      `cluster add edge --from-context edge --address-pool ${edge.settings.addressPool} --charts-dir ${lab.paths.charts}`,
    );
    await pcloud('env create shop --cluster edge');
    hub = await handCheckout(lab);
    desktop = otherMachine(lab, 'desktop');
  }, 900_000);

  afterAll(() => lab?.stop());

  test('a new operator runs the members too', async () => {
    await pcloud('keys add desktop --out desktop-keys');
    await pcloud('connect desktop-keys', desktop.env);
    expect(await pcloud('env show shop --cluster edge', desktop.env)).toContain('shop');
  });

  test('a rotation that was killed is finished in every cluster', { timeout: 900_000 }, async () => {
    const before = await edgeKeys();
    const at = 'after restart the git server';
    expect(await runCrashing(lab, ['keys', 'rotate', 'host', '--yes'], { at })).toMatchObject({
      signal: 'SIGKILL',
    });
    await pcloud('env set shop --cluster edge --owner desktop', desktop.env);
    await pcloud('keys rotate --all --yes');

    expect((await edgeKeys()).filter((key) => before.includes(key))).toEqual([]);
    const { hostKey } = parse(await fileOf('pcloud', 'access.yaml'));
    expect(await onEdge('shop', 'pcloud-deploy-key', 'known_hosts')).toMatch(/^.*\n$/);
    expect(await onEdge('shop', 'pcloud-deploy-key', 'known_hosts')).toContain(hostKey);
    await pcloud('app install podinfo --env shop --cluster edge', desktop.env);
  });

  test(
    'a member that is down stops a rotation, and delays only its own part of a removal',
    { timeout: 900_000 },
    async () => {
      const credential = () => fileOf('pcloud.fleet', 'members/edge/credential.sops.yaml');
      const theirs = ageIdentitiesIn(
        readFileSync(join(lab.paths.work, 'desktop-keys/operator.agekey'), 'utf8'),
      );
      const { token } = (await decryptSecret(await credential(), theirs)).stringData;
      const [subjects, keys] = await Promise.all([hub.subjects(), edgeKeys()]);
      await edge.stop();
      expect((await lab.pcloud('keys', 'rotate', 'host', '--yes')).stderr).toMatch(/do not answer\s+edge: /);
      expect(await hub.subjects()).toEqual(subjects);
      expect((await lab.pcloud('keys', 'remove', 'desktop', '--yes')).stderr).toMatch(
        /these members\s+edge: /,
      );
      await expect(decryptSecret(await credential(), theirs)).rejects.toThrow('none of your keys');
      expect(await fileOf('pcloud--edge', 'access.yaml')).not.toContain('desktop');

      await edge.start();
      await pcloud('keys remove desktop --yes');
      expect((await edgeKeys()).filter((key) => keys.includes(key))).toEqual([]);
      const { items } = await lab.get(
        'secrets',
        '-n',
        'kube-system',
        '-l',
        'pcloud/fleet=token',
        '--context',
        'edge',
      );
      expect(items.map(({ data }) => atob(data.token) === token)).toEqual([false]);
    },
  );
});
