import { useEffect, useState, useSyncExternalStore } from 'react';
import type { StatusReport } from '../../workflows/status/report.ts';
import type { Failure } from '../protocol.ts';
import { failureOf, follow } from './client.ts';

export interface Live {
  /** Through an outage this is the last one known, so that a form that is half filled in stays. */
  report?: StatusReport;
  failure?: Failure;
}

const retryMs = 3000;

export function useStatus(): Live {
  const [live, setLive] = useState<Live>({});
  const [round, setRound] = useState(0);
  // A browser allows a server six connections, so a tab in the background holds none.
  const isHidden = useSyncExternalStore(onVisibilityChange, () => document.hidden);
  useEffect(() => {
    if (isHidden) return;
    const stop = new AbortController();
    const fail = (failure: Failure): void => setLive(({ report }) => ({ report, failure }));
    const onEnd = (error: unknown): void => {
      if (stop.signal.aborted) return;
      fail(failureOf(error));
      setTimeout(() => setRound(round + 1), retryMs);
    };
    follow<StatusReport>('/status', { signal: stop.signal }, (report) => {
      const outage = report.context === undefined && report.problems[0];
      if (outage) fail({ message: outage.message, hint: outage.nextStep });
      else setLive({ report });
    }).then(onEnd, onEnd);
    return () => stop.abort();
  }, [isHidden, round]);
  return live;
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener);
  return () => document.removeEventListener('visibilitychange', listener);
}
