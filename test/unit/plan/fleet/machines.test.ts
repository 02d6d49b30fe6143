import { expect, test } from 'vitest';
import type { MemberMachines } from '../../../../src/model/fleet-file.ts';
import { printedAddresses, withAddresses } from '../../../../src/plan/fleet/machines.ts';

const pools: MemberMachines['pools'] = [
  { name: 'control', role: 'server', hosts: ['fixed'] },
  { name: 'gpu', role: 'worker', labels: { gpu: 'yes' } },
];

test.each([
  ['10.0.0.1\n', { servers: ['10.0.0.1'] }],
  ['a, b', { servers: ['a'], workers: ['b'] }],
  ['["a","b","c","d"]', { servers: ['a', 'b', 'c'], workers: ['d'] }],
  ['{"servers": ["a"], "workers": ["b", "c"]}', { servers: ['a'], workers: ['b', 'c'] }],
])('reads %j', (output, expected) => {
  expect(printedAddresses(output)).toEqual(expected);
});

test('a plain list fills the one pool that has no hosts', () => {
  expect(withAddresses({ pools }, printedAddresses('a\nb', { pools })).pools).toEqual([
    pools[0],
    { ...pools[1], hosts: ['a', 'b'] },
  ]);
});

test.each([
  '',
  '[]',
  'Apply complete! hunter2\n10.0.0.1',
  '-hunter2',
  '{"hunter2": ["a"]}',
  '{"servers": {"value": "hunter2"}}',
  '["hunter2"',
])('refuses %j without quoting it', (output) => {
  expect(() => printedAddresses(output)).toThrow(/^cannot use the output(?!.*hunter2)/);
});
