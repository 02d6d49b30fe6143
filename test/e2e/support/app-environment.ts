import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, vi } from 'vitest';
import type { Lab, RunOptions } from '../../lab/harness.ts';
import { handCheckout } from './hand-checkout.ts';

/** A new environment, and short ways to run `pcloud app` in it and to look at the result. */
export async function appEnvironment(lab: Lab, prefix: string) {
  const name = `${prefix}${crypto.randomUUID().slice(0, 4)}`;
  await lab.output(['pcloud', 'env', 'create', name]);
  const checkout = await handCheckout(lab, name);
  const caFile = join(lab.paths.work, `${name}.crt`);
  writeFileSync(caFile, await lab.output(['pcloud', 'ca']));
  const argv = (words: string) => ['pcloud', ...words.split(' '), '--env', name];
  const app = (words: string, options?: RunOptions) => lab.output(argv(`app ${words}`), options);
  const request = (host: string, ...flags: string[]) =>
    lab.run(['curl', '-sS', '--cacert', caFile, ...flags, `https://${host}.${name}.lab.test`]);

  return {
    name,
    checkout,
    argv,
    app,
    request,
    json: async (words: string) => JSON.parse(await app(`${words} -o json`)),
    items: async (kind: string): Promise<any[]> => (await lab.get(kind, '-n', name)).items,

    /** The error of a command that has to fail. */
    async failure(words: string, options?: RunOptions) {
      const { exitCode, stderr } = await lab.run(argv(`app ${words}`), options);
      expect(exitCode, stderr).toBe(1);
      return stderr;
    },

    /** What the lab's stand-in for an image tells about itself, through the ingress. */
    async answer(host: string, expected: object) {
      const ask = async () => JSON.parse((await request(host, '--fail')).stdout || '{}');
      await eventually(async () => expect(await ask()).toMatchObject(expected));
    },

    /** Writes files below a folder of this environment's own, and returns that folder. */
    files(folder: string, files: Record<string, string>) {
      const root = join(lab.paths.work, `${name}-files`, folder);
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        writeFileSync(join(root, path), text);
      }
      return root;
    },

    async buildEveryTree() {
      await checkout.pull();
      const paths = readdirSync(checkout.folder, { recursive: true, encoding: 'utf8' });
      const trees = paths.filter((path) => /^(?!\.).*\bkustomization\.yaml$/.test(path)).map(dirname);
      const script = 'for tree; do kustomize build "$tree" >/dev/null || exit; done';
      await lab.output(['sh', '-c', script, 'sh', ...trees], { cwd: checkout.folder });
      return trees;
    },

    /** Every line that the repo has ever held. */
    history: () => checkout.pull().then(() => checkout.git('log', '--patch', '--text')),
  };
}

export type AppEnvironment = Awaited<ReturnType<typeof appEnvironment>>;

/** `expect.poll` does not work in concurrent tests. */
export function eventually(check: () => unknown) {
  return vi.waitFor(check, { timeout: 60_000, interval: 250 });
}
