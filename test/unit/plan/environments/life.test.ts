import { expect, it } from 'vitest';
import { planGrant } from '../../../../src/plan/access/grant.ts';
import { planEnvironmentCreation } from '../../../../src/plan/environments/create.ts';
import { planUnitRemoval } from '../../../../src/plan/environments/delete.ts';
import { writeEnvironment } from '../../../../src/plan/environments/unit.ts';
import { completeSettings } from '../../../../src/plan/platform/settings.ts';
import { templates } from '../../../../src/store/templates.ts';
import { environmentIdentities } from '../../../../src/workflows/open-repos.ts';
import { after, draftOver } from '../drafts.ts';

const facts = { workerNodes: 1, nodeAddresses: new Map(), serviceAddresses: new Map() };
const settings = completeSettings({ addressPool: ['10.0.0.10-10.0.0.20'] }, facts);

function platformOver(files, past = {}, draft = draftOver(files)): any {
  const names = Object.keys(files).flatMap((path) => /^environments\/(.*?)\//.exec(path)?.[1] ?? []);
  Object.assign(draft.repo.files, {
    folders: async () => [...new Set(names)],
    readLastKnown: draftOver(past).repo.files.read,
  });
  const cluster = { format: 1, name: 'lab', id: 'id', settings, versions: {} };
  return { draft, cluster, access: { hostKey: 'host', users: [], operators: [] }, templates };
}

const create = (platform, wanted, ageIdentity = 'first') =>
  planEnvironmentCreation(platform, draftOver(), wanted, {
    ageIdentity,
    deploy: { publicKey: 'a', privateKey: 'b' },
  });
const created = (wanted) => after({}, (draft) => create(platformOver({}, {}, draft), wanted));

it('tells a second creator who left a setting out that the environment has one', async () => {
  const wanted = { name: 'home', domain: 'own.test' };
  const files = await created(wanted);
  await create(platformOver(files), wanted);
  await expect(create(platformOver(files), { name: 'home' })).rejects.toThrow('with another domain');
});

it('waits until a neighbour can no longer take its route names', async () => {
  const plan = await create(platformOver(await created({ name: 'home' })), { name: 'home-lab' });
  expect(plan.flat()).toContainEqual(expect.objectContaining({ title: 'Apply the environment home' }));
});

it('retires the age key of an environment that it brings back', async () => {
  const platform = platformOver({}, await created({ name: 'home' }));
  await create(platform, { name: 'home' }, 'second');
  expect(await environmentIdentities(platform, 'home')).toEqual(['second', 'first']);
});

it('ends grants that git does not name, and gives no new one during a deletion', async () => {
  const platform = platformOver(await created({ name: 'home' }));
  const record = { name: 'home', deletion: 'keep-data' as const };
  await writeEnvironment(platform, record);
  const member = { name: 'ci', sshKey: 'key', access: 'read-only' as const };
  await expect(planGrant(platform, 'home', member)).rejects.toThrow('being deleted');
  expect((await planUnitRemoval(platform, record, true))[0]).toMatchObject([
    { effects: [{ type: 'only-grants', repo: 'pcloud/home', users: [] }] },
  ]);
});
