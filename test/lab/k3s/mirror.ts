import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import http, { type RequestListener } from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { issue } from '../cluster/certificates.ts';
import { claimAddress } from '../cluster/host.ts';
import type { World } from '../sites/calls.ts';

export const mirrorIp = '192.168.77.2';
export const mirrorUrl = 'http://mirror.test';
const names = ['mirror.test', 'github.com', 'update.k3s.io'];
const channels = { stable: 'v1.36.4+k3s1', latest: 'v1.37.0+k3s1' };
const binaryNames = { amd64: 'k3s', arm64: 'k3s-arm64', arm: 'k3s-armhf' };

/** The file that stands in for the k3s binary. It works only on a lab's host. */
export function k3sBinary(version: string, architecture: string): string {
  return `#!/bin/sh\nexec /.lab/programs/call k3s ${version} ${architecture} "$0" "$@"\n`;
}

/** Serves k3s's releases and channels, and resolves to the file of the CA behind its HTTPS. */
export async function startMirror({ network, paths }: World): Promise<string> {
  claimAddress(mirrorIp);
  for (const name of names) network.name(name, mirrorIp);
  const ca = await issue({ subject: { CN: ['lab mirror'] }, isCa: true });
  const tls = await issue({ hosts: names, usages: ['server auth'] }, ca);
  await once(http.createServer(answer).listen(80, mirrorIp), 'listening');
  await once(https.createServer(tls, answer).listen(443, mirrorIp), 'listening');
  const caFile = join(paths.folder, 'mirror-ca.crt');
  writeFileSync(caFile, ca.cert);
  return caFile;
}

const answer: RequestListener = ({ url }, response) => {
  const path = url!.replace(/%2B/i, '+');
  const [, channel = ''] = /^\/v1-release\/channels\/(.+)$/.exec(path) ?? [];
  const newest = /^v1\.3[0-7]$/.test(channel) ? `${channel}.4+k3s1` : channels[channel];
  if (newest) return response.writeHead(302, { location: `/k3s-io/k3s/releases/tag/${newest}` }).end();
  if (path.startsWith('/k3s-io/k3s/releases/tag/')) return response.end();
  const [, version, name] =
    /^\/k3s-io\/k3s\/releases\/download\/(v1\.3[0-7]\.\d+\+k3s\d)\/(.+)$/.exec(path) ?? [];
  const content = version && releaseFiles(version).get(name!);
  response.writeHead(content ? 200 : 404).end(content ?? 'Not Found');
};

function releaseFiles(version: string): Map<string, string> {
  return new Map(
    Object.entries(binaryNames).flatMap(([architecture, binary]) => {
      const files: [string, string][] = [
        [`k3s-airgap-images-${architecture}.tar.zst`, `The images of k3s ${version} for ${architecture}\n`],
        [binary, k3sBinary(version, architecture)],
      ];
      const sums = files.map(
        ([name, content]) => `${createHash('sha256').update(content).digest('hex')}  ${name}\n`,
      );
      return [...files, [`sha256sum-${architecture}.txt`, sums.join('')]];
    }),
  );
}
