import { expect, test } from 'vitest';
import { exposureTo } from '../../../../src/plan/keys/exposure.ts';

/** Each change makes one more state of `access.yaml`, after one that names the operator. */
function exposureAfter(...changes: object[]) {
  const states = [{ operators: [{ name: 'gone' }], fluxRecipient: 'f1', deploy: 'd1', hostKey: 'h1' }];
  for (const change of [{ operators: [] }, ...changes]) states.unshift({ ...states[0], ...change });
  const history = states.map((state) => ({ ...state, users: [{ name: 'flux', sshKey: state.deploy }] }));
  return exposureTo('gone', history, 'flux');
}

test('a removed operator knows every key until it is replaced', () => {
  expect(exposureAfter()).toMatchObject({ ageKeys: true, deployKeys: true, hostKey: true });
  expect(exposureAfter({ fluxRecipient: 'f2' })).toMatchObject({ ageKeys: false, deployKeys: true });
  expect(exposureAfter({ fluxRecipient: 'f2' }, { deploy: 'd2' }, { hostKey: 'h2' })).toMatchObject({
    ageKeys: false,
    deployKeys: false,
    hostKey: false,
  });
});

test('a key that was replaced before the age keys is known too', () => {
  expect(exposureAfter({ deploy: 'd2' }, { hostKey: 'h2' }, { fluxRecipient: 'f2' })).toMatchObject({
    ageKeys: false,
    deployKeys: true,
    hostKey: true,
  });
});
