import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { ip } from './host.ts';

const run = promisify(execFile);

/** `link` names the end that is plugged into the bridge. The other has `address`, in a /16. */
export interface Cable {
  link: string;
  bridge: string;
  address: string;
}

/** Makes a network namespace, which the file `namespace` holds. */
export async function createNetwork(
  namespace: string,
  cables: Cable[],
  gateway: string,
  routes: string[] = [],
) {
  await writeFile(namespace, '');
  await run('unshare', [`--net=${namespace}`, 'true']);
  ip(
    ...cables.flatMap(({ link, bridge }, index) => [
      `link add ${link} type veth peer name eth${index} netns ${namespace}`,
      `link set ${link} master ${bridge} up`,
    ]),
  );
  const commands = [
    'link set lo up',
    ...cables.flatMap(({ address }, index) => [
      `address add ${address}/16 dev eth${index}`,
      `link set eth${index} up`,
    ]),
    ...[`default via ${gateway}`, ...routes].map((route) => `route add ${route}`),
  ];
  const setUp = run('nsenter', [`--net=${namespace}`, 'ip', '-batch', '-']);
  setUp.child.stdin!.end(commands.join('\n'));
  await setUp;
}
