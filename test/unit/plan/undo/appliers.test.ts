import { expect, it } from 'vitest';
import { unitsApplying } from '../../../../src/plan/undo/appliers.ts';

it("counts a change to an environment as its own unit's, unless it changes the unit itself", () => {
  const change = [
    'access.yaml',
    'environments/home/environment.yaml',
    'environments/home/manifests/link.yaml',
  ];
  expect(unitsApplying([...change, '.pcloud/originals/environments/home/manifests/link.yaml'])).toEqual([
    'env-home',
  ]);
  expect(unitsApplying([...change, 'environments/home/unit.yaml'])).toEqual(['env-home', 'pcloud']);
});
