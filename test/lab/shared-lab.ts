// Vitest's global set-up. Test files run in processes of their own, so this one owns the shared labs.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attachLab, type Lab, startLab } from './harness.ts';
import { answerAt } from './launch/ask.ts';

/** Each worker gets one, so that the files which share a lab still run one after another. */
export default async function offerSharedLabs() {
  const labs: Lab[] = [];
  const folders = new Map<string, Promise<string>>();

  async function bootstrap() {
    const lab = await (process.env.LAB_ATTACH ? attachLab(process.env.LAB_ATTACH) : startLab());
    labs.push(lab);
    await lab.output(['pcloud', 'bootstrap']);
    return lab.paths.folder;
  }

  process.env.LAB_SHARED_SOCKET = join(tmpdir(), `pcloud-shared-lab-${crypto.randomUUID()}.sock`);
  const server = await answerAt(process.env.LAB_SHARED_SOCKET, (worker) => {
    if (!folders.has(worker)) folders.set(worker, bootstrap());
    return folders.get(worker)!;
  });
  return async () => {
    server.close();
    await Promise.all(labs.map((lab) => lab.stop()));
  };
}
