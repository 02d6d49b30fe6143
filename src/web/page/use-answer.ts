import { useEffect, useState } from 'react';
import type { Failure } from '../protocol.ts';
import { call, failureOf } from './client.ts';

export interface Answer<Value> {
  value?: Value;
  failure?: Failure;
}

/** Asks again whenever `version` changes, and keeps the last answer meanwhile. */
export function useAnswer<Value>(path: string, version?: unknown): Answer<Value> {
  const [answer, setAnswer] = useState<Answer<Value> & { path?: string }>({});
  useEffect(() => {
    const stop = new AbortController();
    call<Value>(path, { signal: stop.signal }).then(
      (value) => setAnswer({ path, value }),
      (error: unknown) => stop.signal.aborted || setAnswer({ path, failure: failureOf(error) }),
    );
    return () => stop.abort();
  }, [path, version]);
  return answer.path === path ? answer : {};
}
