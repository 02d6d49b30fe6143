import type { StepEvent } from '../steps/step.ts';
import { oneLine, paint, printNote } from './output.ts';

export interface Progress {
  show: (event: StepEvent) => void;
  /** Leaves the screen to whatever prints next. */
  pause: () => void;
}

interface Line {
  startedAt?: number;
  status?: string;
  ended?: string;
}

const marks = { done: ['green', '✓'], failed: ['red', '✗'], stopped: ['dim', '-'] } as const;

export async function openProgress(quiet = false): Promise<Progress> {
  if (quiet) return { show: () => {}, pause: () => {} };
  const isLive = process.stderr.isTTY && process.env.TERM !== 'dumb';
  return isLive ? liveList() : { show: plainLine, pause: () => {} };
}

function plainLine(event: StepEvent): void {
  if (event.type === 'started') printNote(`► ${event.title}`);
  if (event.type === 'ended') printNote(endedLine(event));
}

async function liveList(): Promise<Progress> {
  const screen = (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
  let lines = new Map<string, Line>();
  let clock: NodeJS.Timeout | undefined;
  const draw = (): void => screen([...lines].map(([title, line]) => liveLine(title, line)).join('\n'));
  return {
    show(event) {
      if (event.type === 'planned') {
        // What an earlier plan finished stays on the list.
        const finished = [...lines].filter(([, line]) => line.ended?.includes(marks.done[1]));
        lines = new Map([...finished, ...event.titles.map((title): [string, Line] => [title, {}])]);
      }
      if (event.type === 'started') lines.set(event.title, { startedAt: performance.now() });
      if (event.type === 'status')
        lines.set(event.title, { ...lines.get(event.title), status: event.status });
      if (event.type === 'ended') lines.set(event.title, { ended: endedLine(event) });
      if (lines.size > 0) clock ??= setInterval(draw, 100).unref();
    },
    pause() {
      clearInterval(clock);
      clock = undefined;
      if (lines.size === 0) return;
      draw();
      screen.done();
      lines.clear();
    },
  };
}

function liveLine(title: string, { startedAt, status, ended }: Line): string {
  if (ended) return ended;
  if (startedAt === undefined) return paint('dim', `· ${title}`);
  const head = `${title} ${seconds(performance.now() - startedAt)}`;
  const room = Math.max(0, (process.stderr.columns || 80) - head.length - 5);
  return `${paint('cyan', '►')} ${head}  ${paint('dim', oneLine(status ?? '').slice(0, room))}`;
}

function endedLine({ title, outcome, milliseconds }: Extract<StepEvent, { type: 'ended' }>): string {
  const [colour, mark] = marks[outcome];
  return `${paint(colour, mark)} ${title} ${paint('dim', outcome === 'stopped' ? '(stopped)' : seconds(milliseconds))}`;
}

function seconds(milliseconds: number): string {
  return `(${(milliseconds / 1000).toFixed(1)}s)`;
}
