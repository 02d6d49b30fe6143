// Vitest's global set-up. Test files run in processes of their own, so this one owns the shared lab.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attachLab, type Lab, startLab } from './harness.ts';
import { answerAt } from './launch/ask.ts';

export default async function offerSharedLab() {
  let lab: Lab | undefined;
  let bootstrapped: Promise<string> | undefined;

  async function bootstrap() {
    lab = await (process.env.LAB_ATTACH ? attachLab(process.env.LAB_ATTACH) : startLab());
    await lab.output(['pcloud', 'bootstrap']);
    return lab.paths.folder;
  }

  process.env.LAB_SHARED_SOCKET = join(tmpdir(), `pcloud-shared-lab-${crypto.randomUUID()}.sock`);
  const server = await answerAt(process.env.LAB_SHARED_SOCKET, () => (bootstrapped ??= bootstrap()));
  return async () => {
    server.close();
    await lab?.stop();
  };
}
