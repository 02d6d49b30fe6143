import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { kinds } from '../../../src/kube/kinds.ts';
import { holdLease } from '../../../src/kube/lease.ts';
import { processSpace } from '../../../src/kube/local-process.ts';

const namespace = 'default';

export function leaseSuite(plane) {
  const hold = (name, holder, kube = plane.kube) => holdLease(kube, { name, namespace, holder });
  const holderOf = async (name) =>
    (await plane.kube.get({ ...kinds.Lease, name, namespace }))?.spec.holderIdentity;

  it('goes to one of several callers, and tells the others who has it', async () => {
    const results = await Promise.allSettled(['a', 'b', 'c'].map((holder) => hold('race', holder)));
    const refusals = results.flatMap((result) => (result.status === 'rejected' ? [result.reason] : []));
    expect(refusals.map(({ code }) => code)).toEqual(['refused', 'refused']);
    expect(refusals[0].message).toMatch(new RegExp(`^${await holderOf('race')} holds`));
    await results.find((result) => result.status === 'fulfilled').value.release();
  });

  it('is released after an abort too', async () => {
    const interrupt = new AbortController();
    const lease = await hold('aborted', 'a', plane.kube.withSignal(interrupt.signal));
    interrupt.abort();
    await lease.release();
    expect(await holderOf('aborted')).toBeUndefined();
  });

  it.each([
    ['a silent holder whose clock is far ahead', 1, {}],
    ['a dead process of this machine', 3600, { 'pcloud/process-space': processSpace() }],
  ])('is taken from %s', async (_, leaseDurationSeconds, marks) => {
    const annotations = { ...marks, 'pcloud/pid': `${spawnSync('true').pid}` };
    const spec = { holderIdentity: 'dead', leaseDurationSeconds, renewTime: '2999-01-01T00:00:00.000000Z' };
    await plane.kube.create({ ...kinds.Lease, metadata: { name: 'orphan', namespace, annotations }, spec });
    const lease = await hold('orphan', 'heir');
    expect(await holderOf('orphan')).toBe('heir');
    await lease.release();
  });

  it('tells a holder that lost it, whose release then leaves the new holder alone', async () => {
    const first = await hold('taken', 'a');
    const lost = once(first.lost, 'abort');
    await plane.kube.delete({ ...kinds.Lease, name: 'taken', namespace });
    const second = await hold('taken', 'b');
    await lost;
    await first.release();
    expect(await holderOf('taken')).toBe('b');
    await second.release();
  });
}
