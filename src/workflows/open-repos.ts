import { noFiles } from '../git/commit-files.ts';
import type { EnvironmentContext } from '../model/environment-context.ts';
import { hasCode, PcloudError } from '../model/errors.ts';
import { environmentRepo } from '../model/names.ts';
import type { RepoFiles } from '../model/repo-files.ts';
import { BrokenFileError, Draft } from '../plan/draft.ts';
import { environmentSecretPath } from '../plan/environments/create.ts';
import { contextOf, readEnvironment, refuseIfDeleting } from '../plan/environments/records.ts';
import { readPlatform, type Platform, type PlatformView } from '../plan/platform/state.ts';
import { ageIdentities, ageKeyFile, fluxKeysFolder } from '../plan/secret-manifests.ts';
import { recipientOf } from '../secrets/age.ts';
import { decryptSecret, sopsRecipients } from '../secrets/sops.ts';
import { templates } from '../store/templates.ts';
import { identitiesInCluster, needsOperator } from './access/colleague.ts';
import type { Session } from './session.ts';

/** An environment's repo, open for its next commit. */
export interface OpenEnvironment {
  context: EnvironmentContext;
  draft: Draft;
  /** The environment's current age identity. */
  ageIdentity: string;
  /** Undefined for a colleague; see `requirePlatform`. */
  platform?: Platform;
}

/** `task` completes "only an operator can ...". */
export function requirePlatform({ platform }: OpenEnvironment, task: string): Platform {
  if (!platform) throw needsOperator(task);
  return platform;
}

/** Each call reads the head afresh, so a planner that calls it plans again after a lost race. */
export async function openPlatform(session: Session): Promise<Platform> {
  if (session.colleague) throw needsOperator('open the platform repo');
  const files = await fetchIfPresent(session, session.marker.repo);
  if (files.head === undefined) {
    await session.server.whoami();
    throw new PcloudError(
      'not-found',
      `the git server has no platform repo ${session.marker.repo}`,
      'If bootstrap was interrupted, run it again. If the server has lost its volume, `pcloud restore` refills it.',
    );
  }
  return readPlatform(await platformView(session, files), templates);
}

/** A secret from before an operator joined opens with Flux's keys, of which `files` has the retired ones too. */
export async function platformView({ keyring, marker }: Session, files: RepoFiles): Promise<PlatformView> {
  const view = viewOf(marker.repo, files, await keyring.identities('age'));
  const openSecret: PlatformView['openSecret'] = (text) =>
    view.openSecret(text).catch(async (error: unknown) => {
      const fluxKeys =
        hasCode(error, 'missing-keys') && (await files.read(`${fluxKeysFolder}/${ageKeyFile}`));
      if (!fluxKeys) throw error;
      const { secret } = await view.openSecret(fluxKeys.toString());
      return viewOf(marker.repo, files, ageIdentities(secret.stringData)).openSecret(text);
    });
  return { ...view, openSecret };
}

export async function openEnvironment(session: Session, name: string): Promise<OpenEnvironment> {
  if (session.colleague) return openAsColleague(session, session.colleague.context, name);
  const repo = environmentRepo(session.marker.repo, name);
  const [platform, files] = await Promise.all([openPlatform(session), fetchIfPresent(session, repo)]);
  const record = await readEnvironment(platform, name);
  refuseIfDeleting(record);
  const context = contextOf(platform.cluster, record);
  if (files.head === undefined) {
    throw new PcloudError(
      'not-found',
      `the git server has no repo ${repo}`,
      `If it was interrupted, run \`pcloud env create ${name}\` again.`,
    );
  }
  const identities = await environmentIdentities(platform, name);
  return {
    context,
    platform,
    ageIdentity: identities[0]!,
    draft: await environmentDraft(repo, files, identities),
  };
}

export async function openAsOperator(session: Session, name: string): Promise<Required<OpenEnvironment>> {
  const environment = await openEnvironment(session, name);
  return { ...environment, platform: requirePlatform(environment, 'change an environment') };
}

async function openAsColleague(
  session: Session,
  context: EnvironmentContext,
  name: string,
): Promise<OpenEnvironment> {
  if (name !== context.name) {
    throw new PcloudError(
      'forbidden',
      `this kubeconfig holds the environment "${context.name}", not "${name}"`,
      `Use the kubeconfig that you were given for "${name}", or ask an operator for one.`,
    );
  }
  const [files, identities] = await Promise.all([
    session.fetch(context.repo),
    identitiesInCluster(session.kube, name),
  ]);
  return {
    context,
    ageIdentity: identities[0]!,
    draft: await environmentDraft(context.repo, files, identities),
  };
}

/** Current first. */
export async function environmentIdentities({ draft }: Platform, name: string): Promise<string[]> {
  const path = environmentSecretPath(name, ageKeyFile);
  const secret = await draft.readSecret(path);
  if (!secret) throw new BrokenFileError(draft.repo.name, path, new Error('the file is missing'));
  return ageIdentities(secret.stringData);
}

/** New secrets are encrypted to the first identity. */
export async function environmentDraft(repo: string, files: RepoFiles, identities: string[]): Promise<Draft> {
  const recipients = await Promise.all(identities.slice(0, 1).map(recipientOf));
  return new Draft({ ...viewOf(repo, files, identities), recipients });
}

export async function fetchIfPresent(session: Session, repo: string): Promise<RepoFiles> {
  try {
    return await session.fetch(repo);
  } catch (error) {
    if (hasCode(error, 'not-found')) return noFiles;
    throw error;
  }
}

export function viewOf(name: string, files: RepoFiles, identities: string[]): PlatformView {
  return {
    name,
    files,
    openSecret: async (text) => ({
      secret: await decryptSecret(text, identities),
      recipients: sopsRecipients(text),
    }),
  };
}
