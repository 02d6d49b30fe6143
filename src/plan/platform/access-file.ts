// `access.yaml` has a user for each environment, and parsing a thousand as YAML takes a second. So each is one
// line of JSON, which is YAML too. A file that was saved in any other way is read and changed as a whole.
import { Type } from '@sinclair/typebox';
import { readUserFile } from '../../formats/user-file.ts';
import { isValid } from '../../formats/validation.ts';
import { quoted } from '../../formats/yaml-emitter.ts';
import { toYaml, updateYaml } from '../../formats/yaml.ts';
import { accessRecordSchema, type AccessRecord, type GitUser } from '../../model/records.ts';
import { inFile, type Draft } from '../draft.ts';
import { readRecord } from '../record-files.ts';

export const accessPath = 'access.yaml';
const heading = '# Who may open the repos. Public keys only.\n';
const headSchema = Type.Omit(accessRecordSchema, ['users']);

export async function readAccessFile(draft: Draft): Promise<AccessRecord | undefined> {
  const { head, users } = inLines((await draft.readText(accessPath)) ?? '') ?? {};
  if (head === undefined || !isValid(users, accessRecordSchema.properties.users)) {
    return readRecord(draft, accessPath, accessRecordSchema);
  }
  const read = (): unknown => readUserFile(accessPath, Buffer.from(head), headSchema);
  return { ...((await inFile(draft.repo.name, accessPath, read)) as AccessRecord), users: users! };
}

export async function writeAccessFile(draft: Draft, access: AccessRecord): Promise<void> {
  const { users, ...rest } = access;
  const text = await draft.readText(accessPath);
  if (text === undefined) return draft.write(accessPath, heading + toYaml(rest) + linesOf(users));
  const head = inLines(text)?.head;
  await draft.write(
    accessPath,
    head === undefined ? updateYaml(text, access) : updateYaml(head, rest) + linesOf(users),
  );
}

function linesOf(users: GitUser[]): string {
  return `users:${users.length === 0 ? ' []' : ''}\n${users.map((user) => `  - ${quoted(user)}\n`).join('')}`;
}

/** Undefined unless the file ends in exactly what `linesOf` writes. */
function inLines(text: string): { head: string; users: GitUser[] } | undefined {
  const start = text.lastIndexOf('\nusers:') + 1;
  const tail = text.slice(start);
  try {
    const lines = tail.split('\n').slice(1, -1);
    const users = lines.map((line) => JSON.parse(line.slice('  - '.length)) as GitUser);
    return linesOf(users) === tail ? { head: text.slice(0, start), users } : undefined;
  } catch {
    return undefined;
  }
}
