import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';

/** Lets other processes run `action` through a Unix socket. */
export async function answerAt(socketPath: string, action: () => Promise<string | void>) {
  const server = createServer((_, response) => {
    action().then(
      (answer) => response.end(answer),
      (error) => response.writeHead(500).end(error.message),
    );
  });
  await once(server.listen(socketPath), 'listening');
  return server;
}

export async function ask(socketPath: string): Promise<string> {
  const [response] = await once(get({ socketPath, agent: false }), 'response');
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(answer);
  return answer;
}
