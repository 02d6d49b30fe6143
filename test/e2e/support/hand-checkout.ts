import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Lab } from '../../lab/harness.ts';

/** A checkout from `pcloud clone`, of the platform repo or an environment's, used as a person would. */
export async function handCheckout(lab: Lab, environment?: string, env = {}) {
  const folder = join(lab.paths.work, `checkout-${crypto.randomUUID()}`);
  await lab.output(['pcloud', 'clone', ...(environment ? ['--env', environment] : []), folder], { env });
  const git = async (...args: string[]) =>
    (await lab.output(['git', ...args], { cwd: folder, env })).trimEnd();
  const lines = async (...args: string[]) => (await git(...args)).split('\n').filter(Boolean);
  const pull = () => git('pull', '--quiet', '--no-rebase', '--no-edit');
  const read = (path: string) => readFileSync(join(folder, path), 'utf8');

  /** Each edit is the new text, a change to the old text, or null to delete. Returns the short commit ID. */
  async function commit(subject: string, edits: Record<string, string | null | ((text: string) => string)>) {
    for (const [path, edit] of Object.entries(edits)) {
      const file = join(folder, path);
      mkdirSync(dirname(file), { recursive: true });
      if (edit === null) rmSync(file);
      else writeFileSync(file, typeof edit === 'string' ? edit : edit(read(path)));
    }
    await git('add', '--all');
    await git('commit', '--quiet', '--message', subject);
    return git('rev-parse', '--short=7', 'HEAD');
  }

  return {
    folder,
    git,
    lines,
    pull,
    read,
    commit,
    async push(...change: Parameters<typeof commit>) {
      await pull();
      const id = await commit(...change);
      await git('push', '--quiet');
      return id;
    },
    /** Of the server's branch, oldest first. */
    subjects: () => pull().then(() => lines('log', '--reverse', '--format=%s')),
    /** Runs one of the git server's own commands as the operator. */
    async onServer(command: string) {
      const { host } = new URL(await git('remote', 'get-url', 'origin'));
      return lab.output(['sh', '-c', `${await git('config', 'core.sshCommand')} git@${host} ${command}`], {
        env,
      });
    },
  };
}

export type HandCheckout = Awaited<ReturnType<typeof handCheckout>>;
