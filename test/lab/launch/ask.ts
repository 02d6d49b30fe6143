import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Lets other processes run `action` through a Unix socket. */
async function answerAt(socketPath: string, action: (question: string) => Promise<string | void>) {
  const server = createServer((incoming, response) => {
    text(incoming)
      .then(action)
      .then(
        (answer) => response.end(answer),
        (error) => response.writeHead(500).end(error.message),
      );
  });
  await once(server.listen(socketPath), 'listening');
  return server;
}

async function ask(socketPath: string, question = ''): Promise<string> {
  const [response] = await once(
    request({ socketPath, method: 'POST', agent: false }).end(question),
    'response',
  );
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(answer);
  return answer;
}

/** Answers `call`: a question is a JSON list of a method's name and its arguments. */
export function answerCalls(socketPath: string, perform: (method: string, args: any[]) => Promise<unknown>) {
  return answerAt(socketPath, async (question) => {
    const [method, ...args] = JSON.parse(question);
    return JSON.stringify((await perform(method, args)) ?? null);
  });
}

export async function call(socketPath: string, method: string, ...args: unknown[]): Promise<any> {
  return JSON.parse(await ask(socketPath, JSON.stringify([method, ...args]))) ?? undefined;
}
