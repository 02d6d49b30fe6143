import type { SecretManifest } from '../../model/objects.ts';
import { BrokenFileError } from '../draft.ts';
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
export async function readFirstSecrets({ draft }: Platform): Promise<FirstSecrets> {
  const read = async (path: string): Promise<SecretManifest> => {
    const secret = await draft.readSecret(path);
    if (secret) return secret;
    throw new BrokenFileError(draft.repo.name, path, new Error('the file is missing'));
  };
  await draft.readSecret(caSecretPath);
  return {
    hostKey: await read(`${manifestsOf(infrastructureFolder(softServe.name))}/host-key.sops.yaml`),
    flux: await Promise.all(
      [ageKeyFile, deployKeyFile].map((file) => read(`${manifestsOf('pcloud-flux')}/${file}`)),
    ),
  };
}
