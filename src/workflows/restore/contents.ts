import { environmentRepo } from '../../model/names.ts';
import { readableEnvironments } from '../../plan/environments/records.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { readEnvironmentData, type EnvironmentData } from '../../plan/restore/claims.ts';
import { filesIn, platformIn, type OpenBackup } from '../backup/open-backup.ts';
import { environmentDraft, environmentIdentities } from '../open-repos.ts';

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
