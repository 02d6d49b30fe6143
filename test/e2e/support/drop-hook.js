// Preloaded into pcloud. Cuts the SSH connection once the branch has moved, before the server's answer is read.
import { readFileSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';

const branch = () => readFileSync(process.env.BRANCH_FILE, 'utf8');
const before = branch();

Socket.prototype.push = function (chunk) {
  if (this.remotePort !== 22 || branch() === before)
    return Object.getPrototypeOf(Socket.prototype).push.call(this, chunk);
  delete Socket.prototype.push;
  writeSync(2, 'dropped the connection\n');
  this.destroy();
  return false;
};
