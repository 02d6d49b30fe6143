import type { ReactNode } from 'react';
import type { Problem } from '../../../health/problem.ts';
import type { UnitStatus } from '../../../workflows/status/report.ts';
import { Notes } from './text.tsx';

const tones = { Ready: 'good', Initializing: 'warning', Draining: 'warning', Unavailable: 'bad' };

export function PhaseBadge({
  unit: { phase, problems },
  suspended,
}: {
  unit: UnitStatus;
  suspended?: boolean;
}): ReactNode {
  if (suspended && problems.length === 0) return <span className="badge">Suspended</span>;
  if (phase === 'Ready' && problems.length > 0)
    return <span className="badge warning">Ready, with a problem</span>;
  return <span className={`badge ${tones[phase]}`}>{phase}</span>;
}

export function CommitState({ commit: { live, git } }: UnitStatus): ReactNode {
  return (
    <small>
      {live ? (
        <>
          Live at <code>{live.slice(0, 7)}</code>
        </>
      ) : (
        'Not applied yet'
      )}
      {git && git !== live && (
        <>
          , git at <code>{git.slice(0, 7)}</code>
        </>
      )}
    </small>
  );
}

/** A root cause and its next step. `owner` says whose it is. */
export function ProblemNotice({ problem, owner }: { problem: Problem; owner?: ReactNode }): ReactNode {
  const { fault, chain, message, log = [], nextStep } = problem;
  const isFault = fault !== 'Progressing';
  return (
    <div className={`notice ${isFault ? 'bad' : 'warning'}`}>
      <strong>
        {owner && <>{owner}: </>}
        {fault.replace(/(?<=.)[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)}
      </strong>
      <p className="notes">{message}</p>
      {log.length > 0 && <pre className="excerpt">{log.join('\n')}</pre>}
      {isFault && <Notes text={nextStep} />}
      {chain.length > 0 && <small>{chain.join(' → ')}</small>}
    </div>
  );
}
