import { PassThrough } from 'node:stream';
import { expect, it } from 'vitest';
import { PcloudError } from '../../../../src/model/errors.ts';
import { follow } from '../../../../src/workflows/status/watch-status.ts';

/** The git server of an empty cluster shows another host key. Returns what a watch makes of that. */
async function identityFailure(isAnnounced: boolean) {
  const { signal } = new AbortController();
  const kube = {
    signal,
    withSignal: () => kube,
    listing: async () => ({ items: [], metadata: {} }),
    changes: async () => new PassThrough(),
  };
  const command = { read: async () => Buffer.from('0000'), send() {} };
  let isFollowed = false;
  const target: any = {
    kube,
    marker: { repo: 'pcloud', branch: 'main', components: '' },
    async git() {
      if (!isFollowed) throw new PcloudError('host-key-changed', 'another key', '');
      return { warmUp() {}, start: async () => command };
    },
    hasGitChanged: async () => (isFollowed = isAnnounced),
  };
  for await (const { conditions } of follow(target, signal))
    return conditions.find(({ type }) => type === 'IdentityVerificationFailed')!.status;
}

it('follows a rotation of the host key, and reports a change that the cluster has not announced', async () => {
  expect([await identityFailure(true), await identityFailure(false)]).toEqual(['False', 'True']);
});
