// populate.ts FROM TO: adds the environments fillerFROM to fillerTO as `env create` would, but in one commit.
import { runJob } from '../../../src/cli/run-job.ts';
import { noFiles } from '../../../src/git/commit-files.ts';
import { environmentRepo } from '../../../src/model/names.ts';
import { addEnvironment } from '../../../src/plan/environments/create.ts';
import { userEffects } from '../../../src/plan/git-users.ts';
import type { Plan } from '../../../src/plan/plan.ts';
import { platformOf, writeAccess } from '../../../src/plan/platform/state.ts';
import { carryOut } from '../../../src/workflows/carry-out.ts';
import { generateEnvironmentKeys } from '../../../src/workflows/environments/create.ts';
import { environmentDraft, openPlatform } from '../../../src/workflows/open-repos.ts';
import { openSession } from '../../../src/workflows/session.ts';

const [from, to] = process.argv.slice(2).map(Number);
const names = Array.from({ length: to - from + 1 }, (_, index) => `filler${from + index}`);
const list = 'environments/kustomization.yaml';

await runJob({ quiet: true, timeout: '1h' }, async (job) => {
  const session = await openSession(job);
  const platform = await openPlatform(session);
  const { draft, cluster, access, templates } = platform;
  const [plan, users, files]: [Plan, any[], any[]] = [[], [], []];
  for (const name of names) {
    const repo = environmentRepo(draft.repo.name, name);
    const own = await environmentDraft(repo, noFiles, []);
    const alone = platformOf({ ...draft.repo, files: noFiles }, cluster, { ...access, users: [] }, templates);
    users.push(await addEnvironment(alone, own, { name }, await generateEnvironmentKeys(name)));
    files.push(...alone.draft.commit('')[0].files);
    const effects = [{ type: 'private-repo' as const, repo }, ...userEffects(users.at(-1))];
    plan.push({ type: 'server', title: repo, effects }, ...own.commit(`Start the repo of ${name}`));
  }
  await draft.write(list, (await draft.readText(list)) + names.map((name) => `  - ${name}\n`).join(''));
  await writeAccess(platform, { ...access, users: [...access.users, ...users] });
  const [commit] = draft.commit(`Create ${names.length} environments`);
  plan.push({ ...commit, files: new Map([...files, ...commit.files]) });
  await carryOut(session, async () => ({ plan, result: undefined }));
});
process.exit();
