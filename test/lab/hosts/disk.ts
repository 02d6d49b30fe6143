import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

/** A host's files, by the paths that they have on the host. */
export class Disk {
  constructor(readonly folder: string) {}

  at(path: string): string {
    return join(this.folder, join('/', path));
  }

  has(path: string): boolean {
    return existsSync(this.at(path));
  }

  read(path: string): string | undefined {
    return this.has(path) ? readFileSync(this.at(path), 'utf8') : undefined;
  }

  list(path: string): string[] {
    return this.has(path) ? readdirSync(this.at(path)).sort() : [];
  }

  makeFolder(path: string) {
    mkdirSync(this.at(path), { recursive: true });
  }

  write(path: string, content: string, mode = 0o644) {
    this.makeFolder(dirname(path));
    writeFileSync(this.at(path), content, { mode });
  }

  link(path: string, target: string) {
    this.makeFolder(dirname(path));
    this.remove(path);
    symlinkSync(target, this.at(path));
  }

  /** Makes `path` a program: a real one, or else a stand-in. */
  addProgram(path: string) {
    this.link(path, '/.lab/programs/run');
  }

  remove(path: string) {
    rmSync(this.at(path), { recursive: true, force: true });
  }
}
