import { toYaml } from '../../formats/yaml.ts';
import { checkEnvironmentName } from '../../model/names.ts';
import { fileDataOf } from '../../plan/apply/export.ts';
import { readApp } from '../../plan/apps/read-app.ts';
import { appNames } from '../../plan/apps/record.ts';
import { readEnvironment } from '../../plan/environments/records.ts';
import { withFileBlame } from '../blame.ts';
import type { Job } from '../job.ts';
import { openEnvironment } from '../open-repos.ts';
import { openSession } from '../session.ts';

/** A colleague cannot read the settings, and gets the apps alone. */
export async function exportEnvironment(job: Job, name: string): Promise<string> {
  checkEnvironmentName(name);
  const session = await openSession(job);
  try {
    const { platform, draft } = await openEnvironment(session, name);
    const apps = await Promise.all((await appNames(draft)).map((app) => readApp(draft, app)));
    const record = platform ? await readEnvironment(platform, name) : { name };
    return `# For \`pcloud apply -f\`. It holds no secret.\n${toYaml(fileDataOf(record, apps))}`;
  } catch (error) {
    throw await withFileBlame(session, error);
  }
}
