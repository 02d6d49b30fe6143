import { EventEmitter } from 'node:events';
import { appendFileSync } from 'node:fs';

export interface LogLine {
  time: Date;
  text: string;
}

/** The output of one start of a container. Emits `line` and `end`. */
export class ContainerLog extends EventEmitter {
  readonly lines: LogLine[] = [];
  hasEnded = false;

  constructor(private readonly file: string) {
    super();
  }

  write(text: string) {
    const line = { time: new Date(), text };
    this.lines.push(line);
    appendFileSync(this.file, `${text}\n`);
    this.emit('line', line);
  }

  end() {
    this.hasEnded = true;
    this.emit('end');
  }
}
