// The SOPS file format, with age keys: what the sops CLI and Flux read.
import { isUtf8 } from 'node:buffer';
import { createHash, randomBytes } from 'node:crypto';
import { isPair, parseDocument, visit, type Document } from 'yaml';
import { definedEntries, isList, isPlainMap } from '../formats/plain-data.ts';
import { parseYaml, toYaml } from '../formats/yaml.ts';
import { PcloudError } from '../model/errors.ts';
import type { SecretManifest } from '../model/objects.ts';
import { decryptWith, encryptTo } from './age.ts';
import { isSealed, seal, unseal } from './sops-cipher.ts';

const ENCRYPTED_KEYS = '^(data|stringData)$';
const FORMAT_VERSION = '3.9.0';

interface SopsMetadata {
  age?: { recipient: string; enc: string }[] | null;
  lastmodified: string;
  mac: string;
  encrypted_regex?: string;
  mac_only_encrypted?: boolean;
}

export async function encryptSecret(
  manifest: SecretManifest,
  recipients: readonly string[],
): Promise<string> {
  if (recipients.length === 0) throw new Error('a secret needs at least one recipient');
  const dataKey = randomBytes(32);
  const mac = createHash('sha512');
  const encrypt = (value: unknown, path: string[]): unknown => {
    if (isList(value)) return value.map((item) => encrypt(item, path));
    if (isPlainMap(value)) {
      return Object.fromEntries(
        definedEntries(value).map(([key, item]) => [key, encrypt(item, [...path, key])]),
      );
    }
    const text = macText(value);
    mac.update(text);
    return text !== '' && isCovered(path, ENCRYPTED_KEYS) ? seal(text, dataKey, contextOf(path)) : value;
  };
  const body = toYaml(encrypt(manifest, []));
  const lastmodified = new Date().toISOString().replace(/\.\d+/, '');
  const sops = {
    age: await Promise.all(
      [...new Set(recipients)].map(async (recipient) => ({
        recipient,
        enc: await encryptTo(recipient, dataKey),
      })),
    ),
    lastmodified,
    mac: seal(mac.digest('hex').toUpperCase(), dataKey, lastmodified),
    encrypted_regex: ENCRYPTED_KEYS,
    version: FORMAT_VERSION,
  };
  return body + toYaml({ sops });
}

/** Entries of `data` come back in `stringData`, except those that are not text. */
export async function decryptSecret(text: string, identities: readonly string[]): Promise<SecretManifest> {
  const sops = metadataOf(text);
  if (!sops) throw damaged('it is not a SOPS file');
  const dataKey = await openDataKey(sops, identities);
  const document = parseDocument(text);
  document.delete('sops');
  if (!decryptInPlace(document, sops, dataKey)) throw damaged('it was changed without sops (MAC mismatch)');
  return withTextData(document.toJS() as SecretManifest);
}

/** Empty for a file that is not encrypted. */
export function sopsRecipients(text: string): string[] {
  return metadataOf(text)?.age?.map(({ recipient }) => recipient) ?? [];
}

function metadataOf(text: string): SopsMetadata | undefined {
  const file = parseYaml(text);
  const sops = isPlainMap(file) ? file.sops : undefined;
  if (!isPlainMap(sops) || !isSealed(sops.mac)) return undefined;
  const age = sops.age ?? [];
  if (!isList(age) || !age.every(isPlainMap)) throw damaged('its list of age keys is damaged');
  return sops as unknown as SopsMetadata;
}

async function openDataKey(sops: SopsMetadata, identities: readonly string[]): Promise<Uint8Array> {
  for (const { enc } of sops.age ?? []) {
    const dataKey = await decryptWith(identities, enc);
    if (dataKey) return dataKey;
  }
  const recipients = sops.age?.map(({ recipient }) => recipient).join(', ') || 'no age key';
  throw new PcloudError(
    'missing-keys',
    `none of your keys opens a secret that is encrypted to ${recipients}`,
    'Use the recovery key, or ask an operator of this cluster for access.',
  );
}

/** Walks the document, not its value: the MAC follows the order of the file, and objects reorder numeric keys. */
function decryptInPlace(document: Document, sops: SopsMetadata, dataKey: Uint8Array): boolean {
  const mac = createHash('sha512');
  if (sops.mac_only_encrypted) mac.update(createHash('sha256').update('sops').digest());
  try {
    visit(document, {
      Scalar(role, node, ancestors) {
        if (role === 'key') return undefined;
        const path = ancestors.filter(isPair).map(({ key }) => String(key));
        if (!isSealed(node.value) || !isCovered(path, sops.encrypted_regex || '')) {
          if (!sops.mac_only_encrypted) mac.update(macText(node.value));
          return undefined;
        }
        const { bytes, type } = unseal(node.value, dataKey, contextOf(path));
        if (type === 'comment') return visit.REMOVE;
        mac.update(bytes);
        node.value = type === 'bool' ? bytes.toString() === 'True' : bytes.toString();
        return undefined;
      },
    });
    return unseal(sops.mac, dataKey, sops.lastmodified).bytes.toString() === mac.digest('hex').toUpperCase();
  } catch {
    return false;
  }
}

export function withTextData({ data, stringData, ...manifest }: SecretManifest): SecretManifest {
  const entriesOf = (map: unknown): [string, string][] =>
    Object.entries((map ?? {}) as Record<string, string | boolean | null>).map(([key, value]) => [
      key,
      String(value ?? ''),
    ]);
  const isText = ([, value]: [string, string]): boolean => isUtf8(Buffer.from(value, 'base64'));
  const binary = entriesOf(data).filter((entry) => !isText(entry));
  const decoded = entriesOf(data)
    .filter(isText)
    .map(([key, value]): [string, string] => [key, Buffer.from(value, 'base64').toString()]);
  return {
    ...manifest,
    ...(binary.length > 0 && { data: Object.fromEntries(binary) }),
    stringData: Object.fromEntries([...decoded, ...entriesOf(stringData)]),
  };
}

function isCovered(path: string[], pattern: string): boolean {
  return path.some((key) => new RegExp(pattern).test(key));
}

function contextOf(path: string[]): string {
  return `${path.join(':')}:`;
}

function macText(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

function damaged(cause: string): PcloudError {
  return new PcloudError(
    'broken-repo',
    `cannot open a secret: ${cause}`,
    'Restore the file from the git history, and edit it only with sops.',
  );
}
