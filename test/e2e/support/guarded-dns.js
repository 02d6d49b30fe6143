// A router with DNS rebinding protection, on the lab's loopback: it answers nip.io names unless they are private.
import { createSocket } from 'node:dgram';

const server = createSocket('udp4', (query, { port, address }) => {
  const end = query.indexOf(0, 12);
  const octets = /(\d+)-(\d+)-(\d+)-(\d+).nip.io/
    .exec(query.toString('latin1', 12, end))
    ?.slice(1)
    .map(Number);
  const record = octets && octets[0] !== 192 ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 5, 0, 4, ...octets] : [];
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Math.sign(record.length), 0, 0, 0, 0];
  server.send(Buffer.from([...header, ...query.subarray(12, end + 5), ...record]), port, address);
});
server.bind(53, process.argv[2], () => console.log('listening'));
