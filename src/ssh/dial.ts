import { once } from 'node:events';
import { connect } from 'node:net';
import type { Duplex } from 'node:stream';

/** Opens a TCP stream, from this machine or from a bastion. The signal covers only the opening. */
export type Dial = (host: string, port: number, signal: AbortSignal) => Promise<Duplex>;

export const dialTimeoutMs = 5_000;

export const dialDirectly: Dial = async (host, port, signal) => {
  const socket = connect({ host, port, noDelay: true, timeout: dialTimeoutMs });
  socket.once('timeout', () => socket.destroy(new Error('no answer')));
  try {
    await once(socket, 'connect', { signal });
  } catch (error) {
    socket.destroy();
    throw error;
  }
  return socket.setTimeout(0);
};
