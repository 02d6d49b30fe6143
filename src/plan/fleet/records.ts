import { PcloudError } from '../../model/errors.ts';
import { inNaturalOrder, memberRecordSchema, type MemberRecord } from '../../model/fleet.ts';
import type { Draft } from '../draft.ts';
import { readRecord, writeRecord } from '../record-files.ts';

function recordPath(name: string): string {
  return `members/${name}/member.yaml`;
}

export function credentialPath(name: string): string {
  return `members/${name}/credential.sops.yaml`;
}

export async function memberNames(draft: Draft): Promise<string[]> {
  const folders = (await draft.repo.files.folders('members')).map((name) => ({ name }));
  const names = inNaturalOrder(folders).map(({ name }) => name);
  const exist = await Promise.all(names.map((name) => draft.exists(recordPath(name))));
  return names.filter((_, index) => exist[index]);
}

export async function findMember(draft: Draft, name: string): Promise<MemberRecord | undefined> {
  const record = await readRecord<MemberRecord>(draft, recordPath(name), memberRecordSchema);
  return record && { ...record, name };
}

export async function readMember(draft: Draft, name: string): Promise<MemberRecord> {
  const record = await findMember(draft, name);
  if (!record) throw await noSuchMember(draft, name);
  return record;
}

export async function noSuchMember(draft: Draft, name: string): Promise<PcloudError> {
  const known = await memberNames(draft);
  return new PcloudError(
    'not-found',
    `the fleet has no member "${name}"; it has ${known.join(', ') || 'none'}`,
    'Check the name, or add it with `pcloud cluster add`.',
  );
}

export function writeMember(draft: Draft, record: MemberRecord): Promise<void> {
  return writeRecord(draft, recordPath(record.name), record, 'Change it with `pcloud cluster`.');
}

export async function removeMemberFiles(draft: Draft, name: string): Promise<void> {
  for (const path of [recordPath(name), credentialPath(name)]) await draft.remove(path);
}

export function refuseIfLeaving({ name, removal }: MemberRecord): void {
  if (!removal) return;
  const back = removal === 'draining' ? `, or call it off with \`pcloud cluster resume ${name}\`` : '';
  throw new PcloudError(
    'refused',
    `the member ${name} is being removed`,
    `Finish that with \`pcloud cluster remove ${name}\`${back}.`,
  );
}
