import { expect, test, vi } from 'vitest';
import { Changes } from '../../../src/web/changes.ts';

/** A change whose workflow plans once for each preview, as after lost races. */
function changeWith(...previews: string[]) {
  const changes = new Changes((hooks, work) => work(hooks as any));
  const page = new AbortController();
  const [reviews, performed]: [any[], string[]] = [[], []];
  const ended = changes.perform(
    async (job) => {
      for (const preview of previews) {
        await job.review!({ preview });
        job.signal.throwIfAborted();
        performed.push(preview);
      }
      return { changed: true, summary: '' };
    },
    (event) => event.type === 'review' && reviews.push(event),
    page.signal,
  );
  return { changes, page, reviews, performed, ended };
}

test('a plan is reviewed again only if its diff is another, and an approval counts once', async () => {
  const { changes, reviews, performed, ended } = changeWith('a', 'a', 'b');
  changes.approve(reviews[0].id);
  await vi.waitFor(() => expect(reviews.map(({ preview }) => preview)).toEqual(['a', 'b']));
  expect(() => changes.approve(reviews[0].id)).toThrow('this review is over');
  expect(performed).toEqual(['a', 'a']);
  changes.approve(reviews[1].id);
  await ended;
  expect(performed).toEqual(['a', 'a', 'b']);
});

test('a page that leaves cancels what it has not approved, and only that', async () => {
  const { changes, page, reviews, performed, ended } = changeWith('a', 'a', 'b');
  changes.approve(reviews[0].id);
  page.abort();
  await expect(ended).rejects.toThrow();
  expect(performed).toEqual(['a', 'a']);
});

test('a review that is left open expires', async () => {
  vi.useFakeTimers();
  const { changes, reviews, performed, ended } = changeWith('a');
  vi.advanceTimersByTime(10 * 60_000).useRealTimers();
  await expect(ended).rejects.toThrow();
  expect(() => changes.approve(reviews[0].id)).toThrow('this review is over');
  expect(performed).toEqual([]);
});
