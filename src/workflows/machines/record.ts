import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { sep } from 'node:path';
import { awaitReady } from '../../health/await-ready.ts';
import { kinds } from '../../kube/kinds.ts';
import { PcloudError } from '../../model/errors.ts';
import type { MachinesSpec } from '../../model/machines.ts';
import type { Plan } from '../../plan/plan.ts';
import { mapHosts, mergeMachines, readMachines, writeMachines } from '../../plan/machines/record.ts';
import { softServe } from '../../plan/platform/components.ts';
import type { Platform } from '../../plan/platform/state.ts';
import { pathInFile } from '../../store/user-files.ts';
import type { Step } from '../../steps/step.ts';
import { carryOut, carryOutInStep, type Outcome } from '../carry-out.ts';
import { openPlatform } from '../open-repos.ts';
import type { Session } from '../session.ts';

/** Commits the hosts and the pinned release, so that no later command needs the file. */
export function recordMachines(session: Session, machines: MachinesSpec): Promise<Outcome<undefined>> {
  const portable = withKeyFiles(machines, (path) =>
    path.startsWith(homedir() + sep) ? `~/${path.slice(homedir().length + 1)}` : path,
  );
  return carryOut(session, async () => {
    const [{ draft }, nodes] = await Promise.all([openPlatform(session), session.kube.list(kinds.Node)]);
    const names = nodes.map(({ metadata }) => metadata.name);
    await writeMachines(draft, mergeMachines(await readMachines(draft), portable, names));
    return { plan: draft.commit('Record the machines'), result: undefined };
  });
}

export async function planRecordChange(
  session: Session,
  message: string,
  change: (record: MachinesSpec) => MachinesSpec,
): Promise<Plan> {
  const platform = await openPlatform(session);
  await writeMachines(platform.draft, change(await requireMachines(platform)));
  return platform.draft.commit(message);
}

/** For after a drain, which may have moved the git server. */
export function recordStep(
  session: Session,
  title: string,
  change: (record: MachinesSpec) => MachinesSpec,
): Step {
  const gitServer = { ...kinds.Deployment, namespace: softServe.namespace, name: softServe.name };
  return {
    title,
    async run(context) {
      if (!session.marker.hub) await awaitReady(session.observer, [gitServer], context);
      await carryOutInStep(session, context, () => planRecordChange(session, title, change));
    },
  };
}

export async function requireMachines({ draft }: Platform): Promise<MachinesSpec> {
  const record = await readMachines(draft);
  if (record) return record;
  throw new PcloudError(
    'not-found',
    'the platform repo has no record of machines: `pcloud cluster up` did not set this cluster up, or did not finish',
    'Run `pcloud cluster up -f FILE`, with --adopt for a k3s that you installed yourself.',
  );
}

/** A key file that another operator named, and this machine lacks, gives way to the agent and ~/.ssh/config. */
export function withOwnKeyFiles(record: MachinesSpec): MachinesSpec {
  return withKeyFiles(record, (path) => [pathInFile('.', path)].find((own) => existsSync(own)));
}

/** Paths in a file start at that file's folder. */
export function machinesInFile(file: string, spec: MachinesSpec): MachinesSpec {
  const { k3s } = spec;
  return {
    ...withKeyFiles(spec, (path) => pathInFile(file, path)),
    ...(k3s?.filesDir && { k3s: { ...k3s, filesDir: pathInFile(file, k3s.filesDir) } }),
  };
}

function withKeyFiles(spec: MachinesSpec, change: (path: string) => string | undefined): MachinesSpec {
  function changed<Login extends { identityFile?: string }>({ identityFile, ...rest }: Login): Login {
    const path = identityFile && change(identityFile);
    return { ...rest, ...(path && { identityFile: path }) } as Login;
  }
  return {
    ...mapHosts(spec, changed),
    ...(spec.ssh && { ssh: changed(spec.ssh) }),
    ...(spec.bastion && { bastion: changed(spec.bastion) }),
  };
}
