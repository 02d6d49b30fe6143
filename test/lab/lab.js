// npm run lab [-- COMMAND...]
import { constants } from 'node:os';
import { prepare } from './setup/prepare.js';

await prepare();
const { attachLab, startLab } = await import('./harness.ts');

const { LAB_ATTACH, SHELL = 'sh' } = process.env;
const lab = await (LAB_ATTACH ? attachLab(LAB_ATTACH) : startLab()).catch((error) => {
  process.stderr.write(`lab: ${error.message}\n`);
  process.exit(1);
});
if (!LAB_ATTACH) process.stderr.write(`lab: up in ${lab.paths.folder}\n`);

const argv = process.argv.slice(2);
const command = lab.spawn(argv.length > 0 ? argv : [SHELL], { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  // A terminal sends Ctrl-C to the command itself.
  process.on(signal, () => (signal === 'SIGINT' && process.stdin.isTTY) || command.kill(signal));
}
const { exitCode, signal } = await command.result;
await lab.stop();
process.exit(exitCode ?? 128 + constants.signals[signal]);
