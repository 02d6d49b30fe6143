import { useEffect, useRef, type ReactNode } from 'react';
import type { Change, ChangeControls, StepLine } from '../use-change.ts';
import { Diff } from './diff.tsx';
import { AppNotes, FailureNotice, Loading, Notes, OutsideLink } from './text.tsx';

const marks: Record<StepLine['state'], string> = {
  waiting: '',
  running: '',
  done: '✓',
  failed: '✕',
  stopped: '–',
};

/** Takes a change from its diff through its steps to its result. */
export function ChangeDialog({
  change,
  approve,
  setHidden,
  close,
}: ChangeControls & { change: Change }): ReactNode {
  const { title, verb, wish, review, wasApproved, hidden, done, failure } = change;
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const isWorking = wasApproved && !review && !done && !failure;
  useEffect(() => (hidden ? dialog.current?.close() : dialog.current?.showModal()), [hidden]);
  // Never the button that commits: the Enter that sent the form may still be down.
  useEffect(() => heading.current?.focus(), [hidden, review, done, failure]);
  const dismiss = (): void => {
    dialog.current?.close();
    if (isWorking) setHidden(true);
    else close();
  };

  return (
    <>
      {hidden && (
        <button className="toast" onClick={() => setHidden(false)}>
          <span className="spinner" /> {title}
        </button>
      )}
      <dialog ref={dialog} aria-labelledby="change-title" onCancel={dismiss}>
        <h2 id="change-title" ref={heading} tabIndex={-1}>
          {title}
        </h2>
        <div className="stack">
          {review ? (
            <>
              {wasApproved && (
                <p className="notice warning" role="alert">
                  This is not the diff that you approved, so it has not been committed. Review it again.
                </p>
              )}
              {review.question && <Notes text={review.question} />}
              <Diff preview={review.preview} />
            </>
          ) : (
            <Progress {...change} />
          )}
        </div>
        <footer>
          {review && <small>Committed only if you go on. Secrets are masked.</small>}
          <button onClick={dismiss}>{isWorking ? 'Hide' : done || failure ? 'Close' : 'Cancel'}</button>
          {review && (
            <button
              className={wish.kind === 'remove' ? 'destructive' : 'primary'}
              onClick={() => approve(review)}
            >
              {verb}
            </button>
          )}
          {done?.url && (
            <OutsideLink className="button primary" url={done.url}>
              Open the app
            </OutsideLink>
          )}
        </footer>
      </dialog>
    </>
  );
}

function Progress({ steps, notes, done, failure }: Change): ReactNode {
  if (steps.length === 0 && !done && !failure) return <Loading what="Working out the change" />;
  return (
    <>
      {steps.length > 0 && (
        <ol className="steps" aria-live="polite">
          {steps.map(({ title, state, detail }) => (
            <li key={title} className={state}>
              <span className={state === 'running' ? 'spinner' : 'mark'} role="img" aria-label={state}>
                {marks[state]}
              </span>
              <span>{title}</span>
              <small>{detail}</small>
            </li>
          ))}
        </ol>
      )}
      {notes.length > 0 && <Notes text={notes.join('\n')} />}
      {failure && <FailureNotice failure={failure} />}
      {done && (
        <p className="notice good" role="status">
          {done.changed ? '' : 'Nothing to change. '}
          {done.summary}
        </p>
      )}
      {done?.notes && <AppNotes text={done.notes} />}
    </>
  );
}
