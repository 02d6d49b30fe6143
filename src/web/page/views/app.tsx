import { use, type ReactNode } from 'react';
import type { StatusReport } from '../../../workflows/status/report.ts';
import { CommitState, PhaseBadge, ProblemNotice } from '../parts/health.tsx';
import { Empty, Tabs, View } from '../parts/layout.tsx';
import { OutsideLink } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { Changes } from '../use-change.ts';
import { AppLogs } from './app-logs.tsx';
import { AppSettings } from './app-settings.tsx';
import { AppSummary } from './app-summary.tsx';

interface AppProps {
  report: StatusReport;
  environment: string;
  name: string;
  tab?: string;
}

export function AppView({ report, environment, name, tab }: AppProps): ReactNode {
  const { start, version } = use(Changes);
  const { apps = [], suspended } = report.environments.find((each) => each.name === environment) ?? {};
  const app = apps.find((each) => each.name === name);
  const trail: [string, string][] = [['Overview', to()]];
  if (!app) {
    return (
      <View title={name} trail={trail} tile>
        <Empty title={`${environment} runs no app of this name`} />
      </View>
    );
  }
  const path = `/apps/${environment}/${name}`;
  const place = (step?: string): string => to('apps', environment, name, step);
  const remove = (): void =>
    start({
      title: `Remove ${name} from ${environment}`,
      verb: 'Remove',
      wish: { kind: 'remove', environment, name },
      next: to(),
    });
  return (
    <View
      title={name}
      trail={trail}
      tile
      about={
        <>
          <PhaseBadge unit={app} suspended={suspended} />
          <small>in {environment}</small>
          <CommitState {...app} />
          {app.urls.map((url) => (
            <small key={url}>
              <OutsideLink url={url} />
            </small>
          ))}
        </>
      }
      actions={
        <>
          <button onClick={remove}>Remove</button>
          {app.urls[0] && (
            <OutsideLink className="button primary" url={app.urls[0]}>
              Open the app
            </OutsideLink>
          )}
        </>
      }
    >
      {app.problems.map((problem, index) => (
        <ProblemNotice key={index} problem={problem} />
      ))}
      <Tabs
        label="The app"
        tabs={[
          ['Summary', place()],
          ['Settings', place('settings')],
          ['Logs', place('logs')],
        ]}
        current={place(tab)}
      />
      {tab === 'settings' ? (
        <AppSettings key={version} path={path} environment={environment} name={name} />
      ) : tab === 'logs' ? (
        <AppLogs path={path} phase={app.phase} />
      ) : (
        <AppSummary path={path} stamp={app.commit.live ?? ''} />
      )}
    </View>
  );
}
