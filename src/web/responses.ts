import type { Context } from 'hono';
import { stream } from 'hono/streaming';
import { hasCode, messageOf, PcloudError } from '../model/errors.ts';
import type { Failure, Line } from './protocol.ts';

/** Sends what `produce` gives as it comes. `left` aborts when the page stops listening. */
export function streamOf<Item>(
  context: Context,
  produce: (send: (item: Item) => void, left: AbortSignal) => Promise<unknown>,
): Response {
  context.header('Content-Type', 'application/x-ndjson');
  return stream(context, async (output) => {
    const left = new AbortController();
    output.onAbort(() => left.abort(new PcloudError('cancelled', 'the page has left', 'Try again.')));
    const write = (line: Line<Item>): void => void output.writeln(JSON.stringify(line));
    await produce((item) => write({ item }), left.signal).catch((error: unknown) =>
      write({ failure: failureOf(error) }),
    );
  });
}

export function failureResponse(error: unknown, context: Context): Response {
  const status = hasCode(error, 'invalid-input') ? 400 : hasCode(error, 'not-found') ? 404 : 500;
  return context.json(failureOf(error), status);
}

function failureOf(error: unknown): Failure {
  if (!(error instanceof PcloudError)) return { message: messageOf(error), hint: 'This is unexpected.' };
  return { code: error.code, message: error.message, hint: error.hint, field: error.field };
}
