import { describe, expect, it } from 'vitest';
import { emptyKustomization } from '../../../../src/formats/kustomization.ts';
import { copyFoundation } from '../../../../src/plan/repair/foundation.ts';
import { after, draftOver } from '../drafts.ts';

const folder = 'infrastructure/longhorn/manifests';
const cluster = { settings: {}, versions: {} };
const unit = (release: string, ...secrets: string[]) => ({
  [`${folder}/kustomization.yaml`]:
    emptyKustomization + ['release.yaml', ...secrets].map((name) => `  - ${name}\n`).join(''),
  [`${folder}/release.yaml`]: release,
  ...Object.fromEntries(secrets.map((name) => [`${folder}/${name}`, 'secret'])),
});
const repaired = (source: Record<string, string>, head: Record<string, string>) =>
  after(head, (draft) =>
    copyFoundation({ draft: draftOver(source), cluster } as any, { draft, cluster } as any),
  );

describe("a repair's commit", () => {
  it("goes on listing a backup target's login that came later", async () => {
    const login = 'backup-target.sops.yaml';
    expect(await repaired(unit('good'), unit('bad', login))).toEqual(unit('good', login));
  });

  it('does not list one that is gone', async () => {
    expect(await repaired(unit('good', 'backup-target.sops.yaml'), unit('bad'))).toEqual(unit('good'));
  });
});
