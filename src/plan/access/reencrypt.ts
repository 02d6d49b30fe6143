import { hasCode } from '../../model/errors.ts';
import type { Draft } from '../draft.ts';
import { originalsFolder } from '../generated-files.ts';
import { writeSopsRules } from '../repo-basics.ts';
import type { Templates } from '../templates.ts';

/**
 * Encrypts to the draft's keys whatever is encrypted to `former` ones. Returns the files that a retired key still
 * opens: those that it cannot read, or cannot rewrite without losing something of the user's.
 */
export async function reencrypt(draft: Draft, templates: Templates, former: string[]): Promise<string[]> {
  const { recipients } = draft.repo;
  const left: string[] = [];
  for (const path of await draft.repo.files.filesUnder('')) {
    if (path.startsWith(`${originalsFolder}/`) || path.endsWith('.tgz')) continue;
    const text = (await draft.readText(path)) ?? '';
    const named = former.filter((recipient) => text.includes(recipient));
    if (named.length === 0) continue;
    const leave = (): unknown =>
      named.some((recipient) => !recipients.includes(recipient)) && left.push(path);
    try {
      if (path === '.sops.yaml') await writeSopsRules(draft, templates);
      else if (!(await rewriteSecret(draft, path, text, [...former, ...recipients]))) leave();
    } catch (error) {
      if (!hasCode(error, 'broken-repo', 'merge-conflict')) throw error;
      leave();
    }
  }
  return left;
}

async function rewriteSecret(draft: Draft, path: string, text: string, ours: string[]): Promise<boolean> {
  const hasComments = /(^|\s)#|type:comment/m.test(text);
  const readers = text.match(/^[\s-]*(recipient|fp|arn|resource_id|vault_\w+):.*/gm) ?? [];
  const hasOurReaders = readers.length > 0 && readers.every((line) => ours.some((key) => line.includes(key)));
  if (!/\.ya?ml$/.test(path) || hasComments || !hasOurReaders) return false;
  const secret = await draft.readSecret(path);
  if (secret?.kind !== 'Secret') return false;
  await draft.resealSecret(path);
  return true;
}
