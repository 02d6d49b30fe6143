import { use, useState, type ReactNode } from 'react';
import type { StatusReport } from '../../../workflows/status/report.ts';
import type { Revision } from '../../protocol.ts';
import { Tabs, View } from '../parts/layout.tsx';
import { Answered } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { useAnswer } from '../use-answer.ts';
import { Changes } from '../use-change.ts';

const pageSize = 50;
const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

interface HistoryProps {
  report: StatusReport;
  /** Left out for the platform. */
  environment?: string;
}

export function HistoryView({ report: { platform, environments }, ...given }: HistoryProps): ReactNode {
  // A colleague has one environment, and no platform.
  const environment = given.environment ?? (platform ? undefined : environments[0]?.name);
  const { commit } = environments.find(({ name }) => name === environment) ?? platform ?? {};
  const stamp = JSON.stringify(commit);
  const { start, version } = use(Changes);
  const history = useAnswer<Revision[]>(
    environment ? `/history/${environment}` : '/history',
    stamp + version,
  );
  const [shown, setShown] = useState(pageSize);
  const rollBack = (revision: string): void =>
    start({
      title: `Roll ${environment ?? 'the platform'} back to ${revision.slice(0, 7)}`,
      verb: 'Roll back',
      wish: { kind: 'rollback', environment, to: revision },
    });
  const tabs = environments.map(({ name }): [string, string] => [name, to('history', name)]);
  if (platform) tabs.unshift(['Platform', to('history')]);
  return (
    <View
      title="History"
      about="Every change is a commit. A rollback is one more, and leaves volumes and secrets as they are."
    >
      <Tabs label="Repos" tabs={tabs} current={to('history', environment)} />
      <Answered answer={history}>
        {(revisions) => (
          <>
            <ol className="card rows">
              {revisions.slice(0, shown).map(({ revision, change, author, time, live, state }, index) => (
                <li key={revision}>
                  <div>
                    <strong>{change}</strong>
                    <p className="quiet">
                      <code>{revision.slice(0, 7)}</code> {author},{' '}
                      <time dateTime={time}>{timeFormat.format(new Date(time))}</time>
                    </p>
                  </div>
                  {state && (
                    <span className={`badge ${live && state === 'live' ? 'good' : 'warning'}`}>{state}</span>
                  )}
                  {index > 0 && (
                    <button aria-label={`Roll back to here: ${change}`} onClick={() => rollBack(revision)}>
                      Roll back to here
                    </button>
                  )}
                </li>
              ))}
            </ol>
            {revisions.length > shown && (
              <button onClick={() => setShown(shown + pageSize)}>Show older changes</button>
            )}
          </>
        )}
      </Answered>
    </View>
  );
}
