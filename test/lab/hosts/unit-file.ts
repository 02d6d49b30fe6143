import { readlinkSync } from 'node:fs';
import type { Disk } from './disk.ts';

export const adminUnits = '/etc/systemd/system';
export const unitFolders = [adminUnits, '/usr/local/lib/systemd/system'];

export interface UnitFile {
  path: string;
  /** With its drop-ins. */
  text: string;
  /** Each setting's values, whatever their section. */
  settings: Record<string, string[] | undefined>;
}

export function isMasked(disk: Disk, name: string): boolean {
  try {
    return readlinkSync(disk.at(`${adminUnits}/${name}`)) === '/dev/null';
  } catch {
    return false;
  }
}

export function readUnitFile(disk: Disk, name: string): UnitFile | undefined {
  const path = unitFolders.map((folder) => `${folder}/${name}`).find((it) => disk.has(it));
  if (!path || isMasked(disk, name)) return undefined;
  const dropIns = `${adminUnits}/${name}.d`;
  const paths = [
    path,
    ...disk
      .list(dropIns)
      .filter((it) => it.endsWith('.conf'))
      .map((it) => `${dropIns}/${it}`),
  ];
  const text = paths.map((it) => `# ${it}\n${disk.read(it)}`).join('\n');
  const settings: UnitFile['settings'] = {};
  for (const [, key, value] of text.replaceAll('\\\n', ' ').matchAll(/^(\w+)=(.*)$/gm)) {
    const expanded = value!.trim().replaceAll('%N', name.replace(/\.\w+$/, ''));
    settings[key!] = expanded ? [...(settings[key!] ?? []), expanded] : [];
  }
  return { path, text, settings };
}

export function splitWords(line: string): string[] {
  const words = line.match(/(?:[^\s'"]+|'[^']*'|"[^"]*")+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
}

/** Undefined if a file that is not optional is missing. */
export function environmentOf(disk: Disk, { settings }: UnitFile): Record<string, string> | undefined {
  const assignments = (settings.Environment ?? []).flatMap(splitWords);
  for (const file of settings.EnvironmentFile ?? []) {
    const text = disk.read(file.replace(/^-/, ''));
    if (text === undefined && !file.startsWith('-')) return undefined;
    assignments.push(...(text?.match(/^\w+=.*$/gm) ?? []).map((line) => splitWords(line).join(' ')));
  }
  return Object.fromEntries(assignments.map((it) => it.split(/=(.*)/s)));
}
