// A stand-in for `soft serve` v0.12.2, with its unsafe defaults and its quirks.
// test/unit/soft-serve/contract.test.ts holds it and the real server to the same behaviour.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import ssh2 from 'ssh2';
import type { Connection, ServerChannel } from 'ssh2';
import { runCommand } from './commands.ts';
import { serveGit } from './repos.ts';
import { dataPath, fail, isMigrated, keyHolder, save, setting } from './state.ts';

function hostKey() {
  const path = resolve(dataPath, setting('SSH_KEY_PATH') ?? 'ssh/soft_serve_host_ed25519');
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, ssh2.utils.generateKeyPairSync('ed25519').private, { mode: 0o600 });
  }
  return readFileSync(path);
}

function splitWords(line: string) {
  const words = line.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'));
}

async function execute(line: string, key: string | undefined, channel: ServerChannel) {
  const words = splitWords(line);
  const warn = (text: string) => channel.stderr.write(`${text}\n`);
  let status = 0;
  try {
    if (['git-upload-pack', 'git-receive-pack'].includes(words[0])) {
      await serveGit(words[0], words[1], keyHolder(key), channel);
    } else {
      for (const text of runCommand(words, key, warn)) channel.write(`${text}\n`);
    }
  } catch (error) {
    warn(`Error: ${(error as Error).message}`);
    status = 1;
  }
  channel.exit(status);
  channel.end();
}

function serve(client: Connection) {
  let key: string | undefined;
  client.setNoDelay(true);
  client.on('error', () => client.end());
  client.on('authentication', (login) => {
    if (login.method === 'keyboard-interactive' && setting('ALLOW_KEYLESS') !== 'false')
      return login.accept();
    if (login.method !== 'publickey') return login.reject(['publickey', 'keyboard-interactive']);
    // Any key gets in: an unknown one is anonymous.
    const offered = ssh2.utils.parseKey(login.key.data);
    if (offered instanceof Error) return login.reject();
    if (login.signature) {
      if (offered.verify(login.blob!, login.signature, login.hashAlgo) !== true) return login.reject();
      key = `${offered.type} ${login.key.data.toString('base64')}`;
    }
    login.accept();
  });
  client.on('session', (accept) =>
    accept().on('exec', (start, _, { command }) => execute(command, key, start())),
  );
}

const subcommand = process.argv.slice(2).join(' ');
if (!['serve', 'admin migrate'].includes(subcommand)) fail('usage: soft serve | soft admin migrate');
if (!isMigrated && setting('DB_DATA_SOURCE')?.includes('TRIGGER')) fail('no such table: repos');
save();
if (subcommand === 'serve') {
  const [, host, port] = /^(.*):(\d+)$/.exec(setting('SSH_LISTEN_ADDR') ?? ':23231')!;
  new ssh2.Server({ hostKeys: [hostKey()] }, serve).listen(Number(port), host || undefined, () =>
    console.error(`Starting SSH server addr=${host}:${port}`),
  );
}
