import { environmentRepo } from '../../model/names.ts';
import type { KeptData } from '../../plan/apps/kept-data.ts';
import { Draft } from '../../plan/draft.ts';
import { readableEnvironments } from '../../plan/environments/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { readAllKeptData, readEnvironmentData, type EnvironmentData } from '../../plan/restore/claims.ts';
import { filesIn, platformIn, type OpenBackup } from '../backup/open-backup.ts';
import { environmentDraft, environmentIdentities, viewOf } from '../open-repos.ts';

/** What a backup's repos say. */
export interface Contents {
  backup: OpenBackup;
  platform: Platform;
  environments: EnvironmentData[];
}

export async function readContents(backup: OpenBackup, identities: string[]): Promise<Contents> {
  const { repo } = backup.manifest.cluster;
  const platform = await platformIn(backup, identities);
  const environments: EnvironmentData[] = [];
  for (const record of await readableEnvironments(platform)) {
    const own = environmentRepo(repo, record.name);
    // One broken environment must not keep the others from coming back.
    const keys = await environmentIdentities(platform, record.name).catch(() => []);
    environments.push(
      await readEnvironmentData(record, await environmentDraft(own, await filesIn(backup, own), keys)),
    );
  }
  return { backup, platform, environments };
}

/** By environment. One that was deleted with its data kept has no record, but still has its repo. */
export async function keptDataIn(backup: OpenBackup): Promise<Map<string, KeptData[]>> {
  const { cluster, repos } = backup.manifest;
  const prefix = environmentRepo(cluster.repo, '');
  const kept = new Map<string, KeptData[]>();
  for (const { name } of repos.filter((repo) => repo.name.startsWith(prefix))) {
    const draft = new Draft({ ...viewOf(name, await filesIn(backup, name), []), recipients: [] });
    kept.set(name.slice(prefix.length), await readAllKeptData(draft));
  }
  return kept;
}
