import { text } from 'node:stream/consumers';
import { masked } from '../formats/plain-text.ts';
import type { Kube } from '../kube/kube.ts';
import type { ObjectRef } from '../model/objects.ts';
import { lineageOf } from './lineage.ts';
import { ifAllowed, type Reader } from './reader.ts';
import { secretValuesOf } from './secret-values.ts';
import type { Failed, Trouble } from './verdict.ts';

/** What the cluster says of a trouble, made safe to show. */
export interface Evidence {
  message: string;
  log: string[];
}

const LOG_LINES = 15;
const LOG_MS = 3_000;
const LONGEST_LINE = 400;
const LONGEST_MESSAGE = 4_000;

export async function evidenceOf(trouble: Trouble, reader: Reader, kube: Kube): Promise<Evidence> {
  // Otherwise the words are pcloud's own, or those of a routine event.
  const mayQuote = trouble.state === 'failed' || trouble.specific;
  const [secrets, log] = await Promise.all([
    mayQuote ? ifAllowed(secretsAround(trouble.subject, reader, kube)) : [],
    trouble.state === 'failed' ? lastLog(kube, trouble) : '',
  ]);
  // Whoever may not read an app's secrets cannot have them taken out of its log.
  const lines = secrets ? masked(log, secrets).split('\n').filter(Boolean) : [];
  return {
    message: shortened(masked(trouble.reason, secrets ?? []), LONGEST_MESSAGE),
    log: lines.map((line) => shortened(line, LONGEST_LINE)),
  };
}

async function secretsAround(subject: ObjectRef, reader: Reader, kube: Kube): Promise<string[]> {
  const object = await reader.get(subject);
  return object ? secretValuesOf(await lineageOf(object, reader), reader, kube) : [];
}

/** The failure stands without its log, so a log that is slow, gone or forbidden is left out. */
async function lastLog(kube: Kube, { subject, log }: Failed): Promise<string> {
  if (!log) return '';
  return kube
    .withSignal(AbortSignal.timeout(LOG_MS))
    .logs(subject, { ...log, tail: LOG_LINES })
    .then(text)
    .catch(() => '');
}

function shortened(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length)}…` : line;
}
