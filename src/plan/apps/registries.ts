import { PcloudError } from '../../model/errors.ts';
import { generateFile } from '../generated-files.ts';
import { inFile, type Draft } from '../draft.ts';
import { listIn } from '../resource-lists.ts';
import { keptSecret } from '../secret-manifests.ts';
import { render } from '../templates.ts';
import { dockerHub } from './images.ts';
import { dataFolder } from './kept-secrets.ts';
import type { AppTarget } from './rendering.ts';

export interface RegistryLogin {
  registry: string;
  username: string;
  password: string;
}

export const pullSecretName = 'pcloud-registries';

// Under data/, where no rollback brings an old password back. No app can have this name.
const folder = dataFolder(pullSecretName);
const secretFile = 'logins.sops.yaml';
const accountFile = 'default-account.yaml';
const configKey = '.dockerconfigjson';

export async function registriesOf(draft: Draft): Promise<RegistryLogin[]> {
  const path = `${folder}/${secretFile}`;
  const text = (await draft.readSecret(path))?.stringData[configKey] ?? '{}';
  const { auths = {} } = await inFile(draft.repo.name, path, () => parseConfig(text));
  return Object.entries(auths).map(([registry, { username, password }]) => ({
    registry,
    username,
    password,
  }));
}

export async function writeRegistries(
  { draft, context, templates }: AppTarget,
  logins: RegistryLogin[],
): Promise<void> {
  const auths = Object.fromEntries(logins.map(({ registry, ...login }) => [registry, login]));
  const name = { name: pullSecretName, namespace: context.name };
  const secret = keptSecret(
    name,
    { [configKey]: JSON.stringify({ auths }) },
    'kubernetes.io/dockerconfigjson',
  );
  await draft.writeSecret(`${folder}/${secretFile}`, secret);
  await generateFile(draft, `${folder}/${accountFile}`, render(templates, `app/${accountFile}`, name));
  await listIn(draft, folder, [secretFile, accountFile]);
  await listIn(draft, '', [folder]);
}

/** The host as images name it. */
export function registryHost(text: string): string {
  const host = text.toLowerCase().replace(/^https?:\/\/|\/(v[12]\/?)?$/g, '');
  if (/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:\d+)?$/.test(host) && /[.:]|^localhost$/.test(host))
    return /^(index|registry-1)\.docker\.io$/.test(host) ? dockerHub : host;
  // Not echoed: it may hold a login.
  throw new PcloudError(
    'invalid-input',
    'that is not the host of a registry',
    'Give what comes before the first / of an image, such as registry.example.com:5000.',
  );
}

function parseConfig(text: string): { auths?: Record<string, RegistryLogin> } {
  try {
    return JSON.parse(text) as object;
  } catch {
    // The parser's message would quote the text.
    throw new Error(`${configKey} is not JSON`);
  }
}
