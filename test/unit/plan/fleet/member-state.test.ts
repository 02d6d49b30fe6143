import { expect, test } from 'vitest';
import type { MemberRecord } from '../../../../src/model/fleet.ts';
import { memberState, type Sighting } from '../../../../src/plan/fleet/member-state.ts';

const ready: MemberRecord = { name: 'edge', kind: 'imported', running: true, setUp: { state: 'ready' } };
const up: Sighting = { phase: 'Ready' };
const silent: Sighting = { phase: 'Unavailable', reason: 'no answer', unreachable: true };
const stopped = { running: false, suspension: { environments: [], stopped: true } };

test.each<[Partial<MemberRecord>, Sighting | undefined, string[], string]>([
  [{}, up, [], 'Ready'],
  [{}, silent, [], 'Unavailable Unreachable'],
  [{}, { ...up, fetchError: 'no route to host' }, [], 'Ready FetchFailing'],
  [{ setUp: { state: 'pending' } }, undefined, [], 'Initializing'],
  [{ setUp: { state: 'failed', failures: 1 } }, undefined, [], 'Unavailable NodeProvisionBackoff'],
  [{ setUp: { state: 'provisioning', failures: 1 } }, undefined, [], 'Initializing NodeProvisionBackoff'],
  [stopped, up, ['home'], 'Ready TenantPathShut'],
  [{ running: false, suspension: { environments: ['home'], stopped: false } }, up, ['home'], 'Ready'],
  [{ removal: 'draining' }, up, ['home'], 'Draining TeardownBlocked'],
  [{ removal: 'draining' }, up, [], 'Draining'],
  [{ removal: 'revoking' }, silent, [], 'Draining Unreachable RevocationPending'],
])('%j, seen as %j, with %j is %s', (fields, seen, environments, expected) => {
  const { phase, conditions } = memberState({ ...ready, ...fields }, seen, environments);
  expect([phase, ...conditions.map(({ type }) => type)].join(' ')).toBe(expected);
});
