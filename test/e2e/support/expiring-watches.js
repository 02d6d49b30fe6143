// Stands in front of `kubectl proxy`, and ends each watch as the API server does once its history is compacted.
import { createServer, request } from 'node:http';

const [ownPort, port] = process.argv.slice(2).map(Number);
const host = '127.0.0.1';
const expired = {
  type: 'ERROR',
  object: { kind: 'Status', status: 'Failure', reason: 'Expired', code: 410 },
};

createServer((incoming, outgoing) => {
  const { url: path, method, headers } = incoming;
  if (/[?&]watch=/.test(path)) {
    console.log('expired a watch');
    return outgoing.end(`${JSON.stringify(expired)}\n`);
  }
  const onward = request({ host, port, path, method, headers }, (answer) =>
    answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
  );
  incoming.pipe(onward.on('error', () => outgoing.destroy()));
}).listen(ownPort, host, () => console.log('listening'));
