import { parseYamlDocuments } from '../../formats/yaml.ts';
import type { Manifest, SecretManifest } from '../../model/objects.ts';
import { BrokenFileError, inFile } from '../draft.ts';
import { softServe } from '../platform/components.ts';
import { caSecretPath } from '../platform/first-commit.ts';
import { infrastructureFolder } from '../platform/infrastructure.ts';
import type { Platform } from '../platform/state.ts';
import { ageKeyFile, deployKeyFile } from '../secret-manifests.ts';
import { manifestsOf } from '../units.ts';

/** The Secrets that must be in a cluster before Flux can read the others from git. */
export interface FirstSecrets {
  hostKey: SecretManifest;
  flux: SecretManifest[];
}

/** Also proves that the key at hand opens the private CA. */
export async function readFirstSecrets(platform: Platform): Promise<FirstSecrets> {
  await platform.draft.readSecret(caSecretPath);
  return {
    hostKey: await readSecret(
      platform,
      `${manifestsOf(infrastructureFolder(softServe.name))}/host-key.sops.yaml`,
    ),
    flux: await readFluxSecrets(platform),
  };
}

export function readFluxSecrets(platform: Platform): Promise<SecretManifest[]> {
  return Promise.all(
    [ageKeyFile, deployKeyFile].map((file) => readSecret(platform, `${manifestsOf('pcloud-flux')}/${file}`)),
  );
}

export async function readFluxManifests({ draft }: Platform): Promise<Manifest[]> {
  const path = `${manifestsOf('pcloud-flux')}/components.yaml`;
  const text = await draft.readText(path);
  if (text === undefined) throw new BrokenFileError(draft.repo.name, path, new Error('the file is missing'));
  return (await inFile(draft.repo.name, path, () => parseYamlDocuments(text))) as Manifest[];
}

async function readSecret({ draft }: Platform, path: string): Promise<SecretManifest> {
  const secret = await draft.readSecret(path);
  if (secret) return secret;
  throw new BrokenFileError(draft.repo.name, path, new Error('the file is missing'));
}
