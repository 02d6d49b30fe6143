import { Readable } from 'node:stream';
import { Decrypter, Encrypter } from 'age-encryption';

type Bytes = AsyncIterable<Uint8Array>;

/** Gives a binary age file. */
export function encryptStream(recipients: string[], plaintext: Bytes): Promise<Bytes> {
  const encrypter = new Encrypter();
  for (const recipient of new Set(recipients)) encrypter.addRecipient(recipient);
  return encrypter.encrypt(ReadableStream.from(plaintext));
}

/** Undefined if the file is for other keys. Damage is thrown, from here or while the result is read. */
export async function decryptStream(
  identities: string[],
  file: Bytes,
): Promise<AsyncIterable<Buffer> | undefined> {
  const decrypter = new Decrypter();
  for (const identity of identities) decrypter.addIdentity(identity);
  try {
    return Readable.fromWeb(await decrypter.decrypt(ReadableStream.from(file)));
  } catch (error) {
    if ((error as Error).message.includes('no identity matched')) return undefined;
    throw error;
  }
}
