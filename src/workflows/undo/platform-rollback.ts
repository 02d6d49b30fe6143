import { adviceOn } from '../../plan/platform/advice.ts';
import { dnsTokenOf } from '../../plan/platform/certificates.ts';
import { dnsTokenPath } from '../../plan/platform/dns-token.ts';
import { readClusterOrApplied, readPlatform, type Platform } from '../../plan/platform/state.ts';
import type { Reversal } from '../../plan/undo/restore-files.ts';
import { restorePlatform } from '../../plan/undo/restore-platform.ts';
import { templates } from '../../store/templates.ts';
import type { Planned } from '../carry-out.ts';
import { platformView } from '../open-repos.ts';
import type { DnsTokenSource } from '../platform/dns-token.ts';
import { planFollowing } from '../platform/follow-settings.ts';
import { readInForce, stageSettings } from '../platform/reconfigure.ts';
import type { Session } from '../session.ts';
import { planRetention } from '../volumes/retain.ts';

/** The result is notes for the user. */
export async function planPlatformRollback(
  session: Session,
  reversal: Reversal,
  dnsToken: DnsTokenSource,
): Promise<Planned<string[]>> {
  const view = await platformView(session, await session.fetch(session.marker.repo));
  const platform = await readPlatform(view, templates, readClusterOrApplied);
  const inForce = await readInForce(platform);
  const notes = await restorePlatform(platform, reversal);
  const { settings } = platform.cluster;
  const former = await lastDnsToken(platform);
  await stageSettings(session, platform, inForce, settings, (wanted, draft) =>
    dnsToken(wanted, draft, former),
  );
  const commit = platform.draft.commit(reversal.message);
  const paths = [...(commit[0]?.files.keys() ?? []), ...reversal.pendingPaths];
  const retention = commit.length > 0 ? await planRetention(session) : [];
  return {
    plan: [...retention, ...commit, ...(await planFollowing(session, platform, paths))],
    result: [...notes, ...adviceOn(inForce.cluster.settings, settings)],
  };
}

/** The newest token that the mode has had, never the one of its time, which may have been replaced since. */
async function lastDnsToken({ cluster, draft: { repo } }: Platform): Promise<string | undefined> {
  const token = dnsTokenOf(cluster.settings);
  const file = token && (await repo.files.readLastKnown(dnsTokenPath(token)));
  // An operator who joined later cannot open it, and is asked for a token.
  const opened = file && (await repo.openSecret(file.toString()).catch(() => undefined));
  return token && opened?.secret.stringData[token.key];
}
