import { basename } from 'node:path';
import { type Call, Failure, parseFlags, type StandIn } from './call.ts';
import type { Unit } from './unit.ts';
import { adminUnits, isMasked, readUnitFile } from './unit-file.ts';

type Verb = (unit: Unit, call: Call, flags: any) => number | void | Promise<number | void>;

const unitName = (word: string) =>
  basename(/\.(service|socket|target)$/.test(word) ? word : `${word}.service`);

const start: Verb = async (unit, { host, warn }, flags) => {
  const { name, file } = unit;
  if (isMasked(host.disk, name)) throw new Failure(`Failed to start ${name}: Unit ${name} is masked.`);
  if (!file) throw new Failure(`Failed to start ${name}: Unit ${name} not found.`, 5);
  if (file.text !== readUnitFile(host.disk, name)?.text) {
    warn(
      `Warning: The unit file, source configuration file or drop-ins of ${name} changed on disk. Run 'systemctl daemon-reload' to reload units.`,
    );
  }
  const started = unit.start();
  if (flags['no-block'] || (await started)) return;
  throw new Failure(
    `Job for ${name} failed because the control process exited with error code.\n` +
      `See "systemctl status ${name}" and "journalctl -xeu ${name}" for details.`,
  );
};

const stop: Verb = (unit) => {
  if (unit.file || unit.state.ActiveState !== 'inactive') return unit.stop();
  throw new Failure(`Failed to stop ${unit.name}: Unit ${unit.name} not loaded.`, 5);
};

const restart: Verb = (unit, call, flags) => unit.stop().then(() => start(unit, call, flags));
const tryRestart: Verb = (unit, call, flags) =>
  unit.isActive || !unit.file ? restart(unit, call, flags) : 0;

function requireFile({ name }: Unit, { host }: Call, verb: string) {
  if (readUnitFile(host.disk, name)) return;
  throw new Failure(
    `Failed to ${verb} unit: Unit ${name} ${isMasked(host.disk, name) ? 'is masked' : 'does not exist'}`,
  );
}

const changes: Record<string, Verb> = {
  ...{ start, stop, restart },
  ...{ 'reload-or-restart': restart, 'try-restart': tryRestart, 'try-reload-or-restart': tryRestart },
  reload({ name, isActive }) {
    if (!isActive) throw new Failure(`${name} is not active, cannot reload.`);
  },
  enable(unit, call, flags) {
    requireFile(unit, call, 'enable');
    call.host.systemd.enable(unit.name);
    if (flags.now) return start(unit, call, flags);
  },
  disable(unit, call, flags) {
    if (!isMasked(call.host.disk, unit.name)) requireFile(unit, call, 'disable');
    call.host.systemd.disable(unit.name);
    if (flags.now) return unit.stop();
  },
  mask(unit, { host }, flags) {
    host.disk.link(`${adminUnits}/${unit.name}`, '/dev/null');
    if (flags.now) return unit.stop();
  },
  unmask({ name }, { host }) {
    if (isMasked(host.disk, name)) host.disk.remove(`${adminUnits}/${name}`);
  },
  'reset-failed'({ state }) {
    if (state.ActiveState === 'failed') Object.assign(state, { ActiveState: 'inactive', SubState: 'dead' });
  },
};

function fileState({ name }: Unit, { host }: Call): string {
  if (isMasked(host.disk, name)) return 'masked';
  if (!readUnitFile(host.disk, name)) return 'not-found';
  return host.systemd.isEnabled(name) ? 'enabled' : 'disabled';
}

function answer(call: Call, flags: any, word: string, exitCode: number) {
  if (!flags.quiet) call.print(word);
  return exitCode;
}

const queries: Record<string, Verb> = {
  'is-active': (unit, call, flags) =>
    answer(call, flags, unit.state.ActiveState, unit.isActive ? 0 : unit.file ? 3 : 4),
  'is-failed': ({ state }, call, flags) =>
    answer(call, flags, state.ActiveState, state.ActiveState === 'failed' ? 0 : 1),
  'is-enabled'(unit, call, flags) {
    const state = fileState(unit, call);
    return answer(call, flags, state, { enabled: 0, 'not-found': 4 }[state] ?? 1);
  },
  cat({ name }, { host, print }) {
    const file = readUnitFile(host.disk, name);
    if (!file) throw new Failure(`No files found for ${name}.`);
    print(file.text);
  },
  show(unit, call, flags) {
    const UnitFileState = fileState(unit, call);
    const LoadState = ['masked', 'not-found'].includes(UnitFileState) ? UnitFileState : 'loaded';
    const all = {
      ...unit.state,
      Id: unit.name,
      LoadState,
      UnitFileState,
      FragmentPath: unit.file?.path ?? '',
    };
    const wanted = flags.property?.flatMap((it) => it.split(','));
    for (const [key, value] of Object.entries(all)) {
      if (!wanted || wanted.includes(key)) call.print(flags.value ? String(value) : `${key}=${value}`);
    }
  },
  status({ name, file, state, journal, isActive }, { print }) {
    if (!file) throw new Failure(`Unit ${name} could not be found.`, 4);
    print(`${name}\n     Active: ${state.ActiveState} (${state.SubState})\n`);
    for (const { text } of journal.slice(-10)) print(text);
    return isActive ? 0 : 3;
  },
};

export const systemctl: StandIn = async (call) => {
  const { flags, words } = parseFlags(
    call,
    'quiet,q now no-block no-pager full,l value version property,p= lines,n=',
  );
  const [verb = '', ...names] = words;
  const { systemd } = call.host;
  if (flags.version) return call.print('systemd 257');
  if (verb === 'is-system-running') return answer(call, flags, 'running', 0);
  const action = changes[verb] ?? queries[verb];
  if (!action && verb !== 'daemon-reload') throw new Failure(`Unknown command verb '${verb}'.`);
  if (!queries[verb] && !call.isRoot)
    throw new Failure(`Failed to ${verb}: Interactive authentication required.`);
  if (!action) return systemd.reload();

  const exitCodes: number[] = [];
  for (const name of names) {
    try {
      exitCodes.push((await action(systemd.unit(unitName(name)), call, flags)) ?? 0);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      call.warn(error.message);
      exitCodes.push(error.exitCode);
    }
  }
  // A yes or no question about several units is answered yes if it holds for one.
  return verb.startsWith('is-') ? Math.min(...exitCodes) : Math.max(0, ...exitCodes);
};

export const journalctl: StandIn = (call) => {
  const { flags, words } = parseFlags(
    call,
    'unit,u= lines,n= output,o= since,S= no-pager quiet,q boot,b catalog,x pager-end,e',
  );
  const invocation = words.find((word) => word.startsWith('_SYSTEMD_INVOCATION_ID='))?.split('=')[1];
  const { systemd, hostname } = call.host;
  const units: Unit[] = flags.unit?.map((name) => systemd.unit(unitName(name))) ?? systemd.all();
  const lines = units
    .flatMap(({ journal }) => journal)
    .filter((line) => !invocation || line.invocation === invocation);
  for (const { time, text } of call.isRoot ? lines.slice(-(flags.lines?.at(-1) ?? 0)) : []) {
    call.print(flags.output?.at(-1) === 'cat' ? text : `${time.toISOString()} ${hostname} ${text}`);
  }
};
