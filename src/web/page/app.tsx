import type { ReactNode } from 'react';
import type { StatusReport } from '../../workflows/status/report.ts';
import { ChangeDialog } from './parts/change-dialog.tsx';
import { Tabs } from './parts/layout.tsx';
import { FailureNotice, Loading } from './parts/text.tsx';
import { to, useRoute } from './routes.ts';
import { Changes, useChange } from './use-change.ts';
import { useStatus } from './use-status.ts';
import { AppView } from './views/app.tsx';
import { CatalogView } from './views/catalog.tsx';
import { HistoryView } from './views/history.tsx';
import { InstallView } from './views/install.tsx';
import { NewEnvironmentView } from './views/new-environment.tsx';
import { Overview } from './views/overview.tsx';

const tabs: [string, string][] = [
  ['Overview', to()],
  ['Catalog', to('catalog')],
  ['History', to('history')],
];
const tabOf: Record<string, string> = {
  catalog: 'catalog',
  install: 'catalog',
  image: 'catalog',
  history: 'history',
};

export function App(): ReactNode {
  const route = useRoute();
  const { report, failure } = useStatus();
  const controls = useChange();
  return (
    <Changes value={controls}>
      <header className="top">
        <div>
          <span className="brand">
            <img src="/icon.svg" alt="" width="26" height="26" />
            pcloud <small>{report?.context}</small>
          </span>
          <Tabs label="Main" tabs={tabs} current={to(tabOf[route[0] ?? ''])} />
          <span role="status">
            {failure ? (
              <span className="badge bad">Not live</span>
            ) : (
              report && (
                <span className={`badge ${report.healthy ? 'good' : 'warning'}`}>
                  {report.healthy ? 'All healthy' : 'Not all healthy'}
                </span>
              )
            )}
          </span>
        </div>
      </header>
      <main className={failure && 'stale'}>
        {failure && <FailureNotice failure={failure} />}
        {report ? (
          <Routed route={route} report={report} />
        ) : (
          !failure && <Loading what="Reading the cluster" />
        )}
      </main>
      {controls.change && <ChangeDialog {...controls} change={controls.change} />}
    </Changes>
  );
}

function Routed({
  route: [place, first, second, third],
  report,
}: {
  route: string[];
  report: StatusReport;
}): ReactNode {
  const { environments } = report;
  switch (place) {
    case 'catalog':
      return <CatalogView environment={first} />;
    case 'install':
      return <InstallView key={first} environments={environments} app={first} environment={second} />;
    case 'image':
      return <InstallView environments={environments} environment={first} />;
    case 'new-environment':
      return <NewEnvironmentView environments={environments} />;
    case 'history':
      return <HistoryView report={report} environment={first} />;
    case 'apps':
      return (
        <AppView
          key={`${first}/${second}`}
          report={report}
          environment={first ?? ''}
          name={second ?? ''}
          tab={third}
        />
      );
    default:
      return <Overview report={report} />;
  }
}
