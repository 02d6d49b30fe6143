import { execFileSync } from 'node:child_process';
import { gunzipSync, inflateSync } from 'node:zlib';

/** Each form of a secret that gives it away: its lines, plain and in base64 at any offset within a longer text. */
export function formsOf(secret: string): string[] {
  return secretLines(secret).flatMap((line) => [
    line,
    ...['', '.', '..'].map((lead) =>
      Buffer.from(lead + line)
        .toString('base64')
        .slice(4, -4),
    ),
  ]);
}

/** Of a key file, the lines that hold the private part. OpenSSH puts a fixed header and the public key first. */
function secretLines(secret: string): string[] {
  const lines = secret.split('\n').filter((line) => line.length >= 16 && !/^(-----|#)/.test(line));
  return secret.includes('OPENSSH PRIVATE KEY') ? lines.slice(3, -1) : lines;
}

/** The bytes as text, followed by all that is gzipped or, as in a git pack, deflated within them. */
export function unpacked(bytes: Buffer): string {
  const parts = [bytes.toString('latin1')];
  // eslint-disable-next-line no-control-regex
  for (const { 0: magic, index } of parts[0].matchAll(/\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]/g)) {
    try {
      parts.push(unpacked((magic.length === 3 ? gunzipSync : inflateSync)(bytes.subarray(index))));
    } catch {
      // The same bytes occur by chance.
    }
  }
  return parts.join('\n');
}

/** Every object of a repo, reachable or not. */
export function gitObjects(gitDir: string): Buffer[] {
  const list = [`--git-dir=${gitDir}`, 'cat-file', '--batch-all-objects', '--batch=%(objectsize)'];
  const objects = [];
  for (let rest = execFileSync('git', list, { maxBuffer: Infinity }); rest.length > 0;) {
    const start = rest.indexOf('\n') + 1;
    const end = start + Number(rest.subarray(0, start));
    objects.push(rest.subarray(start, end));
    rest = rest.subarray(end + 1);
  }
  return objects;
}
