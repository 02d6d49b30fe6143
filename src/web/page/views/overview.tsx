import { useState, type ReactNode } from 'react';
import type {
  EnvironmentStatus,
  PlatformStatus,
  StatusReport,
  UnitStatus,
} from '../../../workflows/status/report.ts';
import { CaButton } from '../parts/ca-button.tsx';
import { CommitState, PhaseBadge, ProblemNotice } from '../parts/health.tsx';
import { Empty, Tile, View } from '../parts/layout.tsx';
import { OutsideLink } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { NoEnvironment } from './new-environment.tsx';

const mostWithoutFilter = 12;

export function Overview({ report }: { report: StatusReport }): ReactNode {
  const { platform, environments } = report;
  const [filter, setFilter] = useState('');
  const matches = ({ name }: UnitStatus): boolean => name.includes(filter.trim().toLowerCase());
  const shown = environments
    .map((each) => (matches(each) ? each : { ...each, apps: each.apps.filter(matches) }))
    .filter((each) => matches(each) || each.apps.length > 0);
  const appCount = environments.flatMap(({ apps }) => apps).length;
  return (
    <View
      title="Overview"
      about={`${counted(appCount, 'app')} in ${counted(environments.length, 'environment')}`}
      actions={
        <>
          {(filter || environments.length + appCount > mostWithoutFilter) && (
            <input
              type="search"
              aria-label="Filter by name"
              placeholder="Filter by name"
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
            />
          )}
          {platform && (
            <a className="button" href={to('new-environment')}>
              New environment
            </a>
          )}
        </>
      }
    >
      <Faults {...report} />
      {environments.length === 0 && <NoEnvironment />}
      {filter && shown.length === 0 && <Empty title={`Nothing is called “${filter}”`} />}
      {shown.map((environment) => (
        <Environment key={environment.name} {...environment} />
      ))}
      {platform && <Platform {...platform} />}
    </View>
  );
}

/** What is merely under way stays on its card, so that the page does not jump with each rollout. */
function Faults({ problems, conditions, platform, environments }: StatusReport): ReactNode {
  const of = (owner: ReactNode, unit: Pick<UnitStatus, 'problems'>): ReactNode[] =>
    unit.problems
      .filter(({ fault }) => fault !== 'Progressing')
      .map((problem, index) => <ProblemNotice key={index} problem={problem} owner={owner} />);
  const git = conditions.find(({ type, status }) => type === 'GitReadable' && status === 'False');
  return [
    of(undefined, { problems }),
    git && problems.length === 0 && (
      <p key="git" className="notice warning">
        Git was not read: {git.message}
      </p>
    ),
    platform && [platform, ...platform.units].map((unit) => of(unit.name, unit)),
    environments.map(({ name, apps, ...own }) => [
      of(name, own),
      apps.map((app) => of(<a href={to('apps', name, app.name)}>{`${name}/${app.name}`}</a>, app)),
    ]),
  ];
}

function Environment(environment: EnvironmentStatus): ReactNode {
  const { name, domain, suspended, apps } = environment;
  return (
    <section aria-label={name}>
      <header className="heading">
        <div className="toolbar">
          <h2>{name}</h2>
          <PhaseBadge unit={environment} suspended={suspended} />
          <small>{domain}</small>
        </div>
        <div className="actions">
          <a className="button" href={to('history', name)} aria-label={`History of ${name}`}>
            History
          </a>
          <a className="button primary" href={to('catalog', name)} aria-label={`Install an app in ${name}`}>
            Install an app
          </a>
        </div>
      </header>
      {apps.length === 0 ? (
        <Empty title="No apps yet" />
      ) : (
        <ul className="grid">
          {apps.map((app) => (
            <li key={app.name} className="card item">
              <Tile name={app.name} />
              <div>
                <header>
                  <a className="whole" href={to('apps', name, app.name)}>
                    {app.name}
                  </a>
                  <PhaseBadge unit={app} suspended={suspended} />
                </header>
                {app.urls.map((url) => (
                  <small key={url}>
                    <OutsideLink url={url} />
                  </small>
                ))}
                {app.reason ? (
                  <small className="clamped">{app.problems[0]?.message ?? app.reason}</small>
                ) : (
                  <CommitState {...app} />
                )}
              </div>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function Platform(platform: PlatformStatus): ReactNode {
  return (
    <section aria-label="The platform">
      <header className="heading">
        <div className="toolbar">
          <h2>Platform</h2>
          <PhaseBadge unit={platform} />
          <CommitState {...platform} />
        </div>
        <CaButton />
      </header>
      <ul className="card parts">
        {platform.units.map((unit) => (
          <li key={unit.name}>
            {unit.urls[0] ? <OutsideLink url={unit.urls[0]}>{unit.name}</OutsideLink> : unit.name}
            <PhaseBadge unit={unit} />
          </li>
        ))}
      </ul>
    </section>
  );
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
