import { hasCode } from '../../model/errors.ts';
import type { Draft } from '../draft.ts';
import { originalsFolder } from '../generated-files.ts';
import { writeSopsRules } from '../repo-basics.ts';
import type { Templates } from '../templates.ts';

/**
 * Encrypts to the draft's key whatever a retired key opens. Returns the files that it left: those that it
 * cannot read, or cannot rewrite without losing something of the user's.
 */
export async function reencrypt(draft: Draft, templates: Templates, retired: string[]): Promise<string[]> {
  const left: string[] = [];
  for (const path of await draft.repo.files.filesUnder('')) {
    if (path.startsWith(`${originalsFolder}/`) || path.endsWith('.tgz')) continue;
    const text = (await draft.readText(path)) ?? '';
    if (!retired.some((recipient) => text.includes(recipient))) continue;
    try {
      if (path === '.sops.yaml') await writeSopsRules(draft, templates);
      else if (!(await rewriteSecret(draft, path, text))) left.push(path);
    } catch (error) {
      if (!hasCode(error, 'broken-repo', 'merge-conflict')) throw error;
      left.push(path);
    }
  }
  return left;
}

async function rewriteSecret(draft: Draft, path: string, text: string): Promise<boolean> {
  const hasComments = /(^|\s)#|type:comment/m.test(text);
  const hasOneReader = text.match(/^[\s-]*(recipient|fp|arn|resource_id|vault_\w+):/gm)?.length === 1;
  if (!/\.ya?ml$/.test(path) || hasComments || !hasOneReader) return false;
  const secret = await draft.readSecret(path);
  if (secret?.kind !== 'Secret') return false;
  await draft.writeSecret(path, secret);
  return true;
}
