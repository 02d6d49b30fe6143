import { expect, it } from 'vitest';
import { checkChange, withChange } from '../../../../src/plan/environments/settings.ts';

const record = { name: 'home', owner: 'kim', suspended: true, quota: { cpu: '2', pods: 5 } };

it.each([
  [{ quota: { memory: '1Gi' } }, [], { cpu: '2', pods: 5, memory: '1Gi' }],
  [{ quota: { memory: '1Gi' } }, ['quota'], { memory: '1Gi' }],
  [{}, ['quota.pods'], { cpu: '2' }],
  [{}, ['quota.pods', 'quota.cpu'], undefined],
])('sets %j after it unsets %j, and keeps the rest', (set, unset, quota) => {
  expect(withChange(record, { set, unset })).toEqual({ ...record, quota });
});

it('refuses to unset what is no setting, and a change of nothing', () => {
  expect(() => checkChange({ set: {}, unset: ['addresses'] })).toThrow('no setting "addresses"');
  expect(() => checkChange({ set: {}, unset: [] })).toThrow('nothing to set');
});
