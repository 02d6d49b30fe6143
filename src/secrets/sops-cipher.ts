import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const SEALED = /^ENC\[AES256_GCM,data:([^,]*),iv:([^,]+),tag:([^,]+),type:(\w+)\]$/;
const IV_BYTES = 32;
const TAG_BYTES = 16;

/** `context` ties the value to its place, so that it cannot be moved to another key. */
export function seal(text: string, dataKey: Uint8Array, context: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', dataKey, iv).setAAD(Buffer.from(context));
  const data = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]).toString('base64');
  const tag = cipher.getAuthTag().toString('base64');
  return `ENC[AES256_GCM,data:${data},iv:${iv.toString('base64')},tag:${tag},type:str]`;
}

export function isSealed(value: unknown): value is string {
  return typeof value === 'string' && SEALED.test(value);
}

/** Throws if the value, its key or its context is not the one that was sealed. */
export function unseal(
  sealed: string,
  dataKey: Uint8Array,
  context: string,
): { bytes: Buffer; type: string } {
  const [, data = '', iv = '', tag = '', type = ''] = SEALED.exec(sealed) ?? [];
  const decipher = createDecipheriv('aes-256-gcm', dataKey, Buffer.from(iv, 'base64'), {
    authTagLength: TAG_BYTES,
  })
    .setAAD(Buffer.from(context))
    .setAuthTag(Buffer.from(tag, 'base64'));
  return { bytes: Buffer.concat([decipher.update(data, 'base64'), decipher.final()]), type };
}
