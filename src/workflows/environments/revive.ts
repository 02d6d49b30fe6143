import { readApp } from '../../plan/apps/read-app.ts';
import { appNames } from '../../plan/apps/record.ts';
import { openApps } from '../apps/open-apps.ts';
import { planApps } from '../apps/plan-apps.ts';
import { carryOut, type Outcome } from '../carry-out.ts';
import type { Session } from '../session.ts';

/** Waits for the apps of a repo that outlived its environment. The domain or an address may have changed since. */
export function reviveApps(session: Session, environment: string): Promise<Outcome<unknown>> {
  return carryOut(session, async () => {
    const apps = await openApps(session, environment);
    const put = await Promise.all((await appNames(apps.draft)).map((name) => readApp(apps.draft, name)));
    const kept = Object.keys(apps.context.addresses);
    const planned = await planApps(session, apps, { put }, `Fit the apps to ${environment} as it is now`);
    for (const [app, address] of Object.entries(apps.context.addresses)) {
      if (!kept.includes(app))
        session.job.note(`${app} gets the address ${address}, because its own is no longer free.`);
    }
    return planned;
  });
}
