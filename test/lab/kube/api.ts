// The lab's own client, so that it shares no code, and no mistake, with the product that it tests.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { Agent, type AgentOptions, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';
import { apiServerIp } from '../layout.ts';
import { type Named, pathOf, timestamp, typeOf } from './kinds.ts';

const mergePatch = 'application/merge-patch+json';
export const strategicPatch = 'application/strategic-merge-patch+json';

export class Api {
  private readonly agent: Agent;

  /** The credentials, and the address if it is not this network's own API server. */
  constructor(options: AgentOptions) {
    this.agent = new Agent({ ...options, keepAlive: true, noDelay: true });
  }

  /** Rejects with the HTTP code as `status` unless the answer is a success. */
  async open(method: string, path: string, body?: object, type = 'application/json') {
    const payload = body ? JSON.stringify(body) : '';
    const headers = {
      'content-type': type,
      'content-length': Buffer.byteLength(payload),
      'user-agent': 'lab',
    };
    const sent = request({ host: apiServerIp, method, path, headers, agent: this.agent }).end(payload);
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    // Later failures reach the reader of the response.
    sent.on('error', () => {});
    if (response.statusCode! < 300) return response;
    const error = new Error(`${method} ${path}: ${await text(response)}`);
    throw Object.assign(error, { status: response.statusCode });
  }

  async send(method: string, path: string, body?: object, type?: string): Promise<any> {
    return JSON.parse(await text(await this.open(method, path, body, type)));
  }

  get(kind: string, name: Named) {
    return this.send('GET', pathOf(kind, name)).catch(ignore(404));
  }

  /** Leaves an existing object as it is. */
  create(kind: string, object: any) {
    const path = pathOf(kind, { namespace: object.metadata.namespace });
    return this.send('POST', path, { ...typeOf(kind), ...object }).catch(ignore(409));
  }

  apply(kind: string, object: any) {
    const path = `${pathOf(kind, object.metadata)}?fieldManager=lab&force=true`;
    return this.send('PATCH', path, { ...typeOf(kind), ...object }, 'application/apply-patch+yaml');
  }

  patch(kind: string, name: Named, patch: object, type = mergePatch) {
    return this.send('PATCH', pathOf(kind, name), patch, type).catch(ignore(404));
  }

  /** Writes only if one of the given fields differs. */
  async setStatus(kind: string, object: any, status: object, type = mergePatch) {
    if (isDeepStrictEqual({ ...object.status, ...status }, object.status)) return;
    const patch = { metadata: { uid: object.metadata.uid }, status };
    await this.send('PATCH', `${pathOf(kind, object.metadata)}/status`, patch, type).catch(ignore(404));
  }

  remove(kind: string, name: Named, options: object = {}) {
    return this.send('DELETE', pathOf(kind, name), options).catch(ignore(404));
  }

  /** Events are best effort, as on a cluster. */
  event(kind: string, object: any, event: { type: string; reason: string; message: string; from: string }) {
    const { name, namespace, uid } = object.metadata;
    const { from, ...details } = event;
    this.create('Event', {
      metadata: { generateName: `${name}.`, namespace },
      involvedObject: { ...typeOf(kind), name, namespace, uid },
      source: { component: from },
      firstTimestamp: timestamp(),
      lastTimestamp: timestamp(),
      count: 1,
      ...details,
    }).catch(() => {});
  }
}

export function ignore(...statuses: number[]) {
  return (error: any) => {
    if (!statuses.includes(error.status)) throw error;
  };
}
