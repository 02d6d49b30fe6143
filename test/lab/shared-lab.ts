// Vitest's global set-up. Test files run in processes of their own, so this one owns the shared labs.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attachLab, type Lab, startLab } from './harness.ts';
import { answerCalls } from './launch/ask.ts';

/** A test file has a lab to itself until it ends, so there are as many as files run at once. */
export default async function offerSharedLabs() {
  const labs: Lab[] = [];
  const free: Promise<string>[] = [];
  const lent = new Map<string, Promise<string>>();

  async function bootstrap() {
    const lab = await (process.env.LAB_ATTACH ? attachLab(process.env.LAB_ATTACH) : startLab());
    labs.push(lab);
    await lab.output(['pcloud', 'bootstrap']);
    return lab.paths.folder;
  }

  process.env.LAB_SHARED_SOCKET = join(tmpdir(), `pcloud-shared-lab-${crypto.randomUUID()}.sock`);
  const server = await answerCalls(process.env.LAB_SHARED_SOCKET, async (method, [holder]) => {
    if (method === 'borrow') {
      if (!lent.has(holder)) lent.set(holder, free.shift() ?? bootstrap());
      return lent.get(holder);
    }
    if (lent.has(holder)) free.push(lent.get(holder)!);
    lent.delete(holder);
  });
  return async () => {
    server.close();
    await Promise.all(labs.map((lab) => lab.stop()));
  };
}
