import { execFile, type ExecFileException } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import { parseYamlDocuments, toYamlDocuments } from '../../formats/yaml.ts';
import { PcloudError } from '../../model/errors.ts';
import type { Manifest, SecretManifest } from '../../model/objects.ts';
import { objectsOf } from '../../plan/apps/contents.ts';
import { objectsFile, type AppSource } from '../../plan/apps/source.ts';
import { withTextData } from '../../secrets/sops.ts';
import type { Job } from '../job.ts';

const builders = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/**
 * The repo gets what the folder builds to, not the folder: a generator or a patch can hold a secret in any
 * file, and a base can lie outside it.
 */
export async function loadKustomization(job: Job, folder: string): Promise<AppSource> {
  const objects = objectsOf(parseYamlDocuments(await build(job, folder)));
  const others = objects.filter((object) => !isPlainSecret(object));
  if (others.length === 0)
    throw new PcloudError(
      'invalid-input',
      `${folder} builds to nothing that could run`,
      'List its files under resources.',
    );
  return {
    origin: { kind: 'kustomization', name: basename(resolve(folder)), from: folder },
    files: { [objectsFile]: toYamlDocuments(others) },
    secrets: objects.filter(isPlainSecret).map(withoutCopy).map(withTextData),
  };
}

function isPlainSecret(object: Manifest): object is SecretManifest {
  return object.kind === 'Secret' && object.sops === undefined;
}

/** kubectl repeats a Secret's data in this annotation, and metadata is not encrypted. */
function withoutCopy(secret: SecretManifest): SecretManifest {
  delete secret.metadata.annotations?.['kubectl.kubernetes.io/last-applied-configuration'];
  return secret;
}

async function build({ signal }: Job, folder: string): Promise<string> {
  for (const [program, verb] of builders) {
    try {
      return (await promisify(execFile)(program, [verb, resolve(folder)], { signal, maxBuffer: Infinity }))
        .stdout;
    } catch (error) {
      const { code, stderr = '' } = error as ExecFileException;
      if (code === 'ENOENT') continue;
      signal.throwIfAborted();
      const reason = stderr.replace(/^.*?^error: /ims, '').trim();
      throw new PcloudError(
        'program-failed',
        `cannot build ${folder}: ${reason}`,
        'Correct the kustomization.',
      );
    }
  }
  throw new PcloudError(
    'missing-program',
    '--from needs kustomize or kubectl',
    'Install one of them on your PATH.',
  );
}
