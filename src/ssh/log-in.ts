import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ClientErrorExtensions, type ConnectConfig } from 'ssh2';
import { publicKeyFromWire } from './keys.ts';

export interface Login extends Pick<ConnectConfig, 'authHandler' | 'algorithms' | 'readyTimeout'> {
  username: string;
  /** Throws to refuse the key, before anything about the user is sent. */
  checkHostKey: (offered: string) => void;
  /** Ends the connection, during the login or after it. */
  signal: AbortSignal;
  onClose: () => void;
}

const bannerMs = 30_000;

/** Logs in over an open stream, which it closes on any failure. */
export function logIn(socket: Duplex, { checkHostKey, signal, onClose, ...config }: Login): Promise<Client> {
  const hangUp = (): void => void socket.destroy();
  if (signal.aborted) {
    hangUp();
    signal.throwIfAborted();
  }
  signal.addEventListener('abort', hangUp);

  const client = new ssh2.Client();
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => {
      reject(error);
      hangUp();
    };
    const silence = setTimeout(() => fail(new Error('it does not speak SSH')), bannerMs);
    client.once('handshake', () => clearTimeout(silence));
    client.on('ready', () => resolve(client));
    client.on('error', fail);
    // Through a bastion the stream would stay half open, and never be replaced.
    client.on('end', hangUp);
    client.on('close', () => {
      clearTimeout(silence);
      signal.removeEventListener('abort', hangUp);
      onClose();
      reject(new Error('the connection dropped'));
    });
    client.connect({
      ...config,
      sock: socket,
      hostVerifier: (wire: Buffer) => {
        try {
          checkHostKey(publicKeyFromWire(wire));
          return true;
        } catch (error) {
          fail(error as Error);
          return false;
        }
      },
      keepaliveInterval: 5_000,
    });
  });
}

export function isRefusedLogin(error: unknown): boolean {
  return ['client-authentication', 'agent'].includes((error as ClientErrorExtensions).level ?? '');
}
