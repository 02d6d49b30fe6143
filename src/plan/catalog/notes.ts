import { ownNotes } from './app-templates.ts';
import type { CatalogEntry } from './entry.ts';
import { isLocked, lockUser } from './setup-lock.ts';
import type { TemplateData } from './template-data.ts';

/** What to do next, in the order in which the user meets it. */
export function notesOf(entry: CatalogEntry, data: TemplateData): string {
  const { name, environment, url, reveal } = data;
  const locked = isLocked(entry, data.values);
  return [
    url && environment.privateCa && trustNotes,
    locked &&
      'The first visitor becomes the admin, so the app is locked for now.\n' +
        `Pass the lock as "${lockUser}" with setupPassword: ${reveal}`,
    ownNotes(entry, data).trim(),
    locked &&
      `Once you are the admin, unlock it: pcloud app set ${name} --env ${environment.name} --set setupLock=false`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const trustNotes = `Each device must trust the cluster's CA once. Run \`pcloud ca > pcloud.crt\` and send it the file.
  iPhone: open it, install the profile, then turn it on under General > About > Certificate Trust Settings.
  Android: in Settings, search for "CA certificate" and install it.`;
