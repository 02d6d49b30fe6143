import type { Readable } from 'node:stream';

/** Resolves once a running command has printed `text`. */
export function printed(stream: Readable, text: string): Promise<void> {
  let seen = '';
  return new Promise((resolve, reject) => {
    stream.on('data', (chunk) => (seen += chunk).includes(text) && resolve());
    stream.on('close', () => reject(new Error(`the command ended without printing "${text}":\n${seen}`)));
  });
}
