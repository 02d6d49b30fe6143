import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { gitUser } from '../../src/model/names.ts';
import { type Lab, sharedLab } from '../lab/harness.ts';
import { runCrashing, seed } from './support/crashes.ts';
import { type HandCheckout, handCheckout } from './support/hand-checkout.ts';
import { preload } from './support/preload.ts';
import { testsEverything } from './support/everything.ts';

let lab: Lab;
let platform: HandCheckout;
let names = 0;
// All of one length, so that one can stand for another in any text.
const newName = () => `killed${String(names++).padStart(2, '0')}`;
const finish = (args) => lab.output(['pcloud', ...args]);

beforeAll(async () => {
  lab = await sharedLab();
  platform = await handCheckout(lab);
});

/** The commits and files that mention `name`, with the name and whatever is random taken out. */
async function traceOf(repo: HandCheckout, name: string) {
  const subjects = (await repo.subjects()).filter((subject) => subject.includes(name));
  const paths = (await repo.lines('ls-files')).filter((path) => path.includes(name));
  const files = paths.map((path) => `${path}\n${path.endsWith('.sops.yaml') ? '' : repo.read(path)}`);
  return [...subjects, ...files].map((text) =>
    text.replaceAll(name, 'NAME').replace(/(checksum\S*:) .*/gi, '$1'),
  );
}

/**
 * Kills the command at each chosen point, on a new name each time, runs it again, and expects the end state
 * of a run that was left alone. `always` matches points that every sample includes.
 */
async function crashAtEach(argsFor, endState, always: RegExp) {
  const first = newName();
  const whole = await runCrashing(lab, argsFor(first), { share: 0 });
  expect(whole.exitCode, whole.stderr).toBe(0);
  const expected = await endState(first);
  const drawn = fc.sample(fc.constantFrom(...whole.points), { seed, numRuns: 2 });
  const chosen = whole.points.filter(
    (point) => testsEverything || drawn.includes(point) || always.test(point),
  );
  expect(chosen).toContainEqual(expect.stringMatching(always));
  for (const point of chosen) {
    const name = newName();
    const spare = whole.points
      .filter((other) => other !== point)
      .map((other) => other.replaceAll(first, name));
    const killed = await runCrashing(lab, argsFor(name), { spare });
    expect([killed.signal, killed.points.at(-1)]).toEqual(['SIGKILL', point.replaceAll(first, name)]);
    await finish(argsFor(name));
    expect(await endState(name), point).toEqual(expected);
  }
  console.info(
    `${argsFor('NAME').join(' ')} was killed at ${chosen.length} of ${whole.points.length} points`,
  );
}

describe('env create', () => {
  const deployUser = (name) => gitUser('lab', 'env', name);

  async function expectOneDeployKey(name) {
    await platform.pull();
    const user = parse(platform.read('access.yaml')).users.find((each) => each.name === deployUser(name));
    const onServer = await platform.onServer(`user info ${deployUser(name)}`);
    expect(onServer.match(/ssh-ed25519 \S+/g)).toEqual(user.sshKey.match(/ssh-ed25519 \S+/g));
  }

  // Killed after that push, the key is in git but not on the server.
  test('ends the same after a kill, with one commit and one deploy key', { timeout: 900_000 }, async () => {
    const endState = async (name) => {
      await expectOneDeployKey(name);
      const { status } = await lab.get('kustomization', 'pcloud', '-n', name);
      const own = await handCheckout(lab, name);
      expect(status.lastAppliedRevision).toContain(await own.git('rev-parse', 'HEAD'));
      return [await traceOf(platform, name), await traceOf(own, name), await own.git('rev-parse', 'HEAD:')];
    };
    await crashAtEach((name) => ['env', 'create', name], endState, /^after push to pcloud:/);
  });

  test('replaces a key that is on the server but not in git', async () => {
    const name = newName();
    await lab.output(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', name]);
    await platform.onServer(`user create ${deployUser(name)} --key "'$(cat ${name}.pub)'"`);
    await finish(['env', 'create', name]);
    await expectOneDeployKey(name);
  });
});

describe('app install', () => {
  const install = (name) => ['app', 'install', 'vaultwarden', '--env', 'killed-apps', '--name', name];
  let repo: HandCheckout;
  beforeAll(async () => {
    await finish(['env', 'create', 'killed-apps']);
    repo = await handCheckout(lab, 'killed-apps');
  });

  test('ends the same after a kill, with one commit and so one set of secrets', async () => {
    const endState = async (name) => {
      const { status } = await lab.get('deployment', name, '-n', 'killed-apps');
      return [await traceOf(repo, name), status.availableReplicas];
    };
    await crashAtEach(install, endState, /^after push/);
  });

  test('makes one commit of a push that landed just before the connection dropped', async () => {
    const name = newName();
    const BRANCH_FILE = join(
      await lab.claimFolder('soft-serve', 'soft-serve'),
      'repos/pcloud/killed-apps.git/refs/heads/main',
    );
    const run = await lab.run(['pcloud', ...install(name)], {
      env: { ...preload('drop-hook.js'), BRANCH_FILE },
    });
    expect(run).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('dropped the connection') });
    expect(run.stdout).not.toContain('Nothing to change');
    expect((await repo.subjects()).filter((subject) => subject.includes(name))).toHaveLength(1);
  });
});
