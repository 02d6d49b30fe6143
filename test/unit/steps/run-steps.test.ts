import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { expect, it } from 'vitest';
import { PcloudError } from '../../../src/model/errors.ts';
import { runSteps } from '../../../src/steps/run-steps.ts';

const step = (title, run = async () => {}, needs = []) => ({ title, run, needs });
const untilStopped = ({ signal }) => once(signal, 'abort').then(() => signal.throwIfAborted());

function start(steps, signal = new AbortController().signal) {
  const events = [];
  const onStep = ({ type, title, outcome, status }) =>
    title && events.push(`${title} ${outcome ?? status ?? type}`);
  return { events, finished: runSteps(steps, { signal, onStep }) };
}

it('starts a step as soon as it has what it needs, and ignores a need that is not in the run', async () => {
  let release;
  const slow = step('slow', () => new Promise((resolve) => (release = resolve)));
  const quick = step('quick', undefined, [step('absent')]);
  const next = step('next', async () => release(), [quick]);
  const { events, finished } = start([step('last', undefined, [slow, next]), slow, quick, next]);
  await finished;
  expect(events.indexOf('next started')).toBeLessThan(events.indexOf('slow done'));
  expect(events.filter((event) => event.endsWith('started'))).toHaveLength(4);
  expect(events.slice(-2)).toEqual(['last started', 'last done']);
});

it('stops the others at the first failure, waits for them, and throws that failure', async () => {
  const failure = new Error('no');
  const failing = step('failing', () => Promise.reject(failure));
  const { events, finished } = start([
    step('other', untilStopped),
    failing,
    step('later', undefined, [failing]),
  ]);
  await expect(finished).rejects.toBe(failure);
  expect(events).toEqual(['other started', 'failing started', 'failing failed', 'other stopped']);
});

it('explains a time-out with what each unfinished step was waiting for', async () => {
  const deadline = new AbortController();
  const waiting = step('waiting', async (context) => {
    context.onStatus('no address yet');
    setImmediate(() => deadline.abort(new PcloudError('timeout', 'gave up', 'Wait longer.')));
    await untilStopped(context);
  });
  await expect(start([step('quick'), waiting], deadline.signal).finished).rejects.toMatchObject({
    code: 'timeout',
    message: 'gave up\nwaiting: no address yet',
  });
});

it('publishes each effect before and after it acts', async () => {
  const seen = [];
  const listener = ({ name, moment }) => seen.push(`${moment} ${name}`);
  subscribe('pcloud:effect', listener);
  await start([step('one', ({ effect }) => effect('push', async () => seen.push('acted')))]).finished;
  unsubscribe('pcloud:effect', listener);
  expect(seen).toEqual(['before push', 'acted', 'after push']);
});
