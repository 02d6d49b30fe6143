// Preloaded into pcloud. Logs its own arguments, and those of every process that it starts.
import { ChildProcess } from 'node:child_process';
import { appendFileSync } from 'node:fs';

const record = (words) => appendFileSync(process.env.SPAWN_LOG, `${words.join(' ')}\n`);
const { spawn } = ChildProcess.prototype;

record(process.argv);
ChildProcess.prototype.spawn = function (options) {
  record(options.args);
  return spawn.call(this, options);
};
