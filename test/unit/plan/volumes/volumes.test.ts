import { expect, it } from 'vitest';
import type { Plan } from '../../../../src/plan/plan.ts';
import { findAttachable, planAttach } from '../../../../src/plan/volumes/attach.ts';
import { planDiscard } from '../../../../src/plan/volumes/discard.ts';
import { findVolume } from '../../../../src/plan/volumes/volume.ts';

const shape = { accessModes: ['ReadWriteOnce'], storageClassName: 'longhorn' };
const provisioned = { annotations: { 'pv.kubernetes.io/provisioned-by': 'driver.longhorn.io' } };

const volume = (name: string, metadata: object = provisioned, uid: string | undefined = 'claim') => ({
  object: {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, uid: 'volume', ...metadata },
    spec: { ...shape, capacity: { storage: '2Gi' }, claimRef: { namespace: 'home', name: 'old--data', uid } },
  },
});

const target = (storage: string) => ({
  namespace: 'home',
  name: 'new--data',
  pods: [],
  present: {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { namespace: 'home', name: 'new--data' },
    spec: { ...shape, volumeName: 'present', resources: { requests: { storage } } },
  },
});

const writesOf = (plan: Plan): any[] =>
  plan.flat().flatMap((each) => (each.type === 'cluster' ? each.writes : []));

it('retains both volumes and reserves the new one before it deletes a claim', () => {
  const retain = { spec: { persistentVolumeReclaimPolicy: 'Retain' } };
  expect(writesOf(planAttach(volume('old'), target('2Gi'))).slice(0, 4)).toMatchObject([
    { patch: { name: 'present' }, with: retain },
    { patch: { name: 'old' }, with: retain },
    {
      patch: { name: 'old' },
      with: { spec: { claimRef: { namespace: 'home', name: 'new--data', uid: null } } },
    },
    { delete: { name: 'new--data' } },
  ]);
});

it('finds a volume under its former claim once it is reserved, so that a second run finishes', () => {
  const { object } = volume('old');
  const { metadata, spec } = writesOf(planAttach({ object }, target('2Gi')))[2].with;
  const reserved = { object: { ...object, metadata: { ...object.metadata, ...metadata }, spec } };
  expect(findAttachable([reserved], 'home/old--data', 'home')).toBe(reserved);
  expect(() => findAttachable([reserved], 'home/old--data', 'other')).toThrow('no volume');
});

it('refuses a volume that the claim could never bind', () => {
  expect(() => planAttach(volume('old'), target('3Gi'))).toThrow('asks for 3Gi, and the volume has 2Gi');
});

it('releases a volume that is only reserved, or its provisioner would never delete it', () => {
  expect(writesOf(planDiscard([volume('old', provisioned, '')]))).toMatchObject([
    { with: { spec: { claimRef: { namespace: 'home', uid: 'volume' } } } },
    { with: { spec: { persistentVolumeReclaimPolicy: 'Delete' } } },
  ]);
});

it('deletes the placeholder of data that a restore did not find', () => {
  expect(writesOf(planDiscard([volume('held', { labels: { 'pcloud/missing-data': 'true' } })]))).toEqual([
    { delete: { apiVersion: 'v1', kind: 'PersistentVolume', name: 'held' } },
  ]);
});

it("never changes a remote share's reclaim policy", () => {
  expect(writesOf(planDiscard([volume('nas', { labels: { 'pcloud/share': 'nas' } })]))).toEqual([
    { delete: { apiVersion: 'v1', kind: 'PersistentVolume', name: 'nas' } },
  ]);
});

it('takes a claim for a volume only where one fits', () => {
  expect(findVolume([volume('a')], 'home/old--data').object.metadata.name).toBe('a');
  expect(() => findVolume([volume('a'), volume('b')], 'home/old--data')).toThrow('several volumes: a, b');
});
