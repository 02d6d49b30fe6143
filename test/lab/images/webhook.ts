import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { issue } from '../cluster/certificates.ts';
import { base64 } from '../cluster/credentials.ts';
import { strategicPatch } from '../kube/api.ts';
import { forEach, reconcile } from '../kube/watch.ts';
import { serve } from './echo.ts';
import type { Launch } from './image.ts';

export const webhookKinds = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'];

/** Serves admission requests for `service`. `validate` refuses an object by throwing. */
export async function serveWebhook(
  launch: Launch,
  service: string,
  port: number,
  validate: (object: any) => unknown,
) {
  const hosts = [`${service}.${launch.worker.pod.metadata.namespace}.svc`];
  const tls = await issue({ hosts, usages: ['server auth'] }, launch.ca);
  const server = createServer(tls, async (incoming, outgoing) => {
    const { apiVersion, kind, request } = (await json(incoming)) as any;
    const response: any = { uid: request.uid, allowed: true };
    try {
      if (request.object) await validate(request.object);
    } catch (error: any) {
      Object.assign(response, { allowed: false, status: { code: 403, message: error.message } });
    }
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response }));
  });
  await serve(launch, server, port);
}

/** Keeps the CA that signs the lab's webhooks in the configurations that `isOwn` picks. */
export async function injectCaBundle(launch: Launch, isOwn: (metadata: any) => unknown) {
  const caBundle = base64(launch.ca.cert);
  const lacksCa = ({ metadata, webhooks }) =>
    isOwn(metadata) && webhooks.some(({ clientConfig }) => clientConfig.caBundle !== caBundle);
  const inject = (kind: string, { metadata, webhooks }) => {
    const patch = { webhooks: webhooks.map(({ name }) => ({ name, clientConfig: { caBundle } })) };
    return launch.api.patch(kind, metadata, patch, strategicPatch);
  };
  await forEach(webhookKinds, (kind) =>
    reconcile(launch, [kind], (all) => forEach(all.filter(lacksCa), (it) => inject(kind, it))),
  );
}
