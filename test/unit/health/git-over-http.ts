import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { listen } from '../kube/control-plane.ts';

/** A repo in `folder`, served read-only on loopback by git's own upload-pack. */
export async function serveRepo(folder) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) => execFileSync('git', ['-C', folder, ...args], { env, encoding: 'utf8' }).trim();
  mkdirSync(folder);
  git('init', '--quiet', '--initial-branch=main');
  const server = createServer((request, response) => {
    if (repo.refusals-- > 0) return void request.socket.destroy();
    const advertise = request.method === 'GET';
    response.setHeader(
      'Content-Type',
      `application/x-git-upload-pack-${advertise ? 'advertisement' : 'result'}`,
    );
    if (advertise) response.write('001e# service=git-upload-pack\n0000');
    const args = ['upload-pack', '--stateless-rpc', ...(advertise ? ['--advertise-refs'] : []), folder];
    const pack = spawn('git', args, { env });
    request.pipe(pack.stdin.on('error', () => {}));
    pack.stdout.pipe(response);
  });
  const repo = {
    url: `http://127.0.0.1:${await listen(server)}/repo`,
    /** How many of the next requests meet a dropped connection. */
    refusals: 0,
    close: () => server.close(),
    commit(files) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
      }
      git('add', '.');
      git(
        '-c',
        'user.name=test',
        '-c',
        'user.email=test@lab.test',
        'commit',
        '--allow-empty',
        '-m',
        'Change',
      );
      return git('rev-parse', 'HEAD');
    },
  };
  return repo;
}
