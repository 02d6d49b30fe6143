import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { k3s } from '../k3s/command.ts';
import { type Call, Failure, type StandIn } from './call.ts';
import type { Host } from './host.ts';
import { lsmod, modprobe } from './kernel-modules.ts';
import { aptGet, dnf, dpkg, dpkgQuery, rpm } from './package-managers.ts';
import { journalctl, systemctl } from './systemctl.ts';

const multipathd: StandIn = ({ args, host, print, exec }) => {
  if (args.length === 0) return exec(['-a', 'multipathd', '/.lab/real/sleep', 'infinity']);
  if (!host.systemd.unit('multipathd.service').isActive) throw new Failure('error -104 receiving packet');
  print('ok');
};

const standIns: Record<string, StandIn> = {
  ...{ systemctl, journalctl, modprobe, lsmod, k3s, multipathd },
  ...{ 'apt-get': aptGet, 'dpkg-query': dpkgQuery, dpkg, dnf, yum: dnf, rpm },
  iscsid: ({ exec }) => exec(['-a', 'iscsid', '/.lab/real/sleep', 'infinity']),
};

/** Any other program that a package brings can only be found, and asked for its version. */
const present: StandIn = ({ program, args, print }) => {
  if (!['--version', '-V'].includes(args[0]!))
    throw new Failure(`${program}: the lab does not play this program`);
  print(`${program} 1.0`);
};

/** The other end of `programs/call`. */
export async function serveStandIns(host: Host, socketPath: string) {
  const server = createServer(async (request, response) => {
    const [uid, count, ...words] = (await text(request)).split('\0').slice(0, -1);
    const [program, ...args] = words.splice(0, Number(count));
    const ended = new AbortController();
    response.on('close', () => ended.abort());
    const send = (code: string) => void response.write(`${code}\n`);
    const call: Call = {
      host,
      program: program!,
      args,
      env: Object.fromEntries(words.map((word) => word.split(/=(.*)/s))),
      isRoot: uid === '0',
      signal: ended.signal,
      write: (output) => send(`printf %s ${quote(output)}`),
      print: (line) => call.write(`${line}\n`),
      warn: (line) => send(`printf '%s\\n' ${quote(line)} >&2`),
      exec: (argv) => send(`exec 3<&-; exec ${argv.map(quote).join(' ')}`),
    };
    try {
      send(`exit ${(await (standIns[call.program] ?? present)(call)) ?? 0}`);
    } catch (error: any) {
      call.warn(error instanceof Failure ? error.message : error.stack);
      send(`exit ${error.exitCode ?? 1}`);
    }
    response.end();
  });
  await once(server.listen(socketPath), 'listening');
}

/** One word for bash, on one line. */
function quote(word: string): string {
  return `$'${word.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
}
