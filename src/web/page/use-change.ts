import { createContext, useCallback, useRef, useState } from 'react';
import type { ChangeEvent, Done, Failure, Review, Wish } from '../protocol.ts';
import { call, failureOf, follow } from './client.ts';

export interface ChangeRequest {
  title: string;
  /** On the button that commits it. */
  verb: string;
  wish: Wish;
  /** Where the page goes once the change is committed. */
  next?: string;
  /** Says whether the form has taken a refusal of one of its fields, which the dialog then need not show. */
  takeRefusal?: (failure: Failure) => boolean;
}

export interface StepLine {
  title: string;
  state: 'waiting' | 'running' | 'done' | 'failed' | 'stopped';
  detail?: string;
}

export interface Change extends ChangeRequest {
  steps: StepLine[];
  notes: string[];
  review?: Review;
  wasApproved?: boolean;
  hidden?: boolean;
  done?: Done;
  failure?: Failure;
}

export interface ChangeControls {
  change?: Change;
  start: (request: ChangeRequest) => void;
  approve: (review: Review) => void;
  setHidden: (hidden: boolean) => void;
  close: () => void;
  /** Counts the changes that ended after an approval, so that views know when to read again. */
  version: number;
}

export const Changes = createContext<Pick<ChangeControls, 'start' | 'version'>>({ start() {}, version: 0 });

export function useChange(): ChangeControls {
  const [change, setChange] = useState<Change>();
  const [version, setVersion] = useState(0);
  const listening = useRef<AbortController>(undefined);
  const update = (next: (present: Change) => Partial<Change>): void =>
    setChange((present) => present && { ...present, ...next(present) });
  const fail = (error: unknown): void =>
    update(({ done }) => (done ? {} : { failure: failureOf(error), review: undefined, hidden: false }));

  const start = useCallback((request: ChangeRequest) => {
    listening.current?.abort();
    const { signal } = (listening.current = new AbortController());
    setChange({ ...request, steps: [], notes: [] });
    follow<ChangeEvent>('/changes', { method: 'POST', body: JSON.stringify(request.wish), signal }, (event) =>
      update((present) => withEvent(present, event)),
    ).catch((error: unknown) => {
      if (signal.aborted) return;
      if (request.takeRefusal?.(failureOf(error))) setChange(undefined);
      else fail(error);
    });
  }, []);

  return {
    change,
    version,
    start,
    approve({ id }) {
      update(() => ({ review: undefined, wasApproved: true }));
      call(`/reviews/${id}`, { method: 'POST' }).catch(fail);
    },
    setHidden: (hidden) => update(() => ({ hidden })),
    close() {
      listening.current?.abort();
      if (change?.wasApproved) setVersion(version + 1);
      const isCommitted = change?.done ?? change?.failure?.code === 'unhealthy';
      if (isCommitted && change?.next) location.hash = change.next;
      setChange(undefined);
    },
  };
}

function withEvent({ steps, notes }: Change, event: ChangeEvent): Partial<Change> {
  const withStep = (title: string, line: Partial<StepLine>): Partial<Change> => ({
    steps: steps.map((step) => (step.title === title ? { ...step, ...line } : step)),
  });
  switch (event.type) {
    case 'planned': {
      const finished = steps.filter(({ state, title }) => state === 'done' && !event.titles.includes(title));
      const planned = [...new Set(event.titles)].map((title): StepLine => ({ title, state: 'waiting' }));
      return { steps: [...finished, ...planned] };
    }
    case 'started':
      return withStep(event.title, { state: 'running' });
    case 'status':
      return withStep(event.title, { detail: event.status });
    case 'ended':
      return withStep(event.title, {
        state: event.outcome,
        detail: `${(event.milliseconds / 1000).toFixed(1)} s`,
      });
    case 'note':
      return { notes: [...notes, event.text] };
    case 'review':
      return { review: event, hidden: false };
    case 'done':
      return { done: event, hidden: false };
  }
}
