import type { Draft } from './draft.ts';
import { generateFile, originalsFolder } from './generated-files.ts';
import { render, type Templates } from './templates.ts';

/** Keeps pcloud's bookkeeping out of diffs and out of Flux's artifacts. */
export async function hideOriginals(draft: Draft): Promise<void> {
  if (await draft.exists('.pcloud/.gitattributes')) return;
  await draft.write('.pcloud/.gitattributes', `${originalsFolder.replace('.pcloud/', '')}/** -diff\n`);
  await draft.write('.pcloud/.sourceignore', '*\n');
}

/** Lets the sops CLI encrypt a user's own `*.sops.yaml` files to the right keys. */
export async function writeSopsRules(draft: Draft, templates: Templates): Promise<void> {
  const rules = render(templates, 'sops-rules.yaml', { recipients: draft.repo.recipients.join(',') });
  await generateFile(draft, '.sops.yaml', rules);
}
