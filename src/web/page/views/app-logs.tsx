import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { Failure } from '../../protocol.ts';
import { failureOf, follow } from '../client.ts';
import { FailureNotice } from '../parts/text.tsx';

const mostLines = 5000;

/** Follows anew when the app's `phase` changes, since a rollout brings other pods. */
export function AppLogs({ path, phase }: { path: string; phase: string }): ReactNode {
  const [previous, setPrevious] = useState(false);
  const [filter, setFilter] = useState('');
  const [round, setRound] = useState(0);
  const [lines, setLines] = useState<string[]>([]);
  const [end, setEnd] = useState<{ failure?: Failure }>();
  const pane = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);

  useEffect(() => {
    const stop = new AbortController();
    setLines([]);
    setEnd(undefined);
    follow<string>(`${path}/logs${previous ? '?previous' : ''}`, { signal: stop.signal }, (line) =>
      setLines((earlier) => [...earlier.slice(1 - mostLines), line]),
    ).then(
      () => setEnd({}),
      (error: unknown) => stop.signal.aborted || setEnd({ failure: failureOf(error) }),
    );
    return () => stop.abort();
  }, [path, previous, phase, round]);
  useLayoutEffect(() => {
    if (isAtEnd.current) pane.current?.scrollTo(0, pane.current.scrollHeight);
  }, [lines]);

  const shown = lines.filter((line) => line.toLowerCase().includes(filter.toLowerCase()));
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Filter the lines"
          placeholder="Filter"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
        <label>
          <input type="checkbox" role="switch" checked={previous} onChange={() => setPrevious(!previous)} />
          Before the last restart
        </label>
        {end ? (
          <button onClick={() => setRound(round + 1)}>Read again</button>
        ) : (
          <span className="badge good">Following</span>
        )}
      </div>
      {end?.failure ? (
        <FailureNotice failure={end.failure} />
      ) : (
        <pre
          ref={pane}
          className="log"
          role="log"
          aria-label="Log"
          aria-live="off"
          tabIndex={0}
          onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
            isAtEnd.current = scrollHeight - scrollTop - clientHeight < clientHeight / 10;
          }}
        >
          {shown.join('\n') || (filter ? 'No line matches.' : 'No lines yet.')}
        </pre>
      )}
    </>
  );
}
