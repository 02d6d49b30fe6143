import { afterAll, beforeAll, expect, it } from 'vitest';
import { awaitGone } from '../../../src/health/await-gone.ts';
import { awaitReady, awaitServiceAddress } from '../../../src/health/await-ready.ts';
import { Observer } from '../../../src/health/observer.ts';
import { kinds } from '../../../src/kube/kinds.ts';
import { refOf } from '../../../src/kube/objects.ts';
import { deployment, eventually } from '../kube/control-plane.ts';

export function awaitReadySuite(plane) {
  const namespace = 'plain';
  let observer;
  let status;
  const options = { signal: plane.signal, onStatus: (text) => (status = text) };
  const statusBecomes = (pattern) => eventually(() => expect(status).toMatch(pattern));
  const awaitObject = (object, from = observer) => awaitReady(from, [refOf(object)], options);

  // Every wait here runs with rights in one namespace only.
  beforeAll(async () => {
    await plane.namespace(namespace);
    await plane.kubectl(
      'create',
      'rolebinding',
      'tenant',
      '-n',
      namespace,
      '--clusterrole=cluster-admin',
      '--user=tenant',
    );
    observer = new Observer(await plane.connect({ token: 'tenant-token' }), plane.signal);
  });
  afterAll(() => observer.close());

  it.each(['RollingUpdate', 'Recreate'])(
    'blames a broken pod, but not for the %s that fixes it',
    async (type) => {
      const name = type.toLowerCase();
      const version = (image) => deployment(name, namespace, `${name}:${image}`, { strategy: { type } });
      const failure = awaitObject(version('bad')).catch((error) => error);
      await statusBecomes(/does not exist yet/);
      await plane.kube.apply(version('bad'));
      await plane.makeStuck(namespace, `${name}:bad`, 'CrashLoopBackOff');
      expect(await failure).toMatchObject({
        code: 'unhealthy',
        message: expect.stringMatching(/^Pod .*CrashLoop/),
      });
      await plane.kube.apply(version('good'));
      await Promise.all([awaitObject(version('good')), plane.makeReady(namespace, `${name}:good`)]);
    },
  );

  it('does not take the Ready of a lagging watch for the new one', async () => {
    const old = await plane.kube.apply(deployment('lagging', namespace, 'lagging:1'));
    await Promise.all([awaitObject(old), plane.makeReady(namespace, 'lagging:1')]);
    const stale = await plane.kube.get(refOf(old));
    await plane.kube.apply(deployment('lagging', namespace, 'lagging:2'));
    const lagging = Object.assign(Object.create(observer), { get: async () => stale });
    const stop = new AbortController();
    const onStatus = () => stop.abort(new Error('still waiting'));
    await expect(awaitReady(lagging, [refOf(old)], { signal: stop.signal, onStatus })).rejects.toThrow(
      'still',
    );
  });

  it('reports pods that admission refuses', async () => {
    const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
    await plane.kube.patch({ ...kinds.Namespace, name: namespace }, { metadata: { labels } });
    const privileged = deployment('privileged', namespace, 'privileged');
    Object.assign(privileged.spec.template.spec, { hostPID: true });
    await expect(awaitObject(await plane.kube.apply(privileged))).rejects.toThrow(
      /ReplicaFailure.*PodSecurity/,
    );
  });

  it('follows a StatefulSet to its pod', async () => {
    const set = await plane.kube.apply({ ...deployment('set', namespace, 'set'), ...kinds.StatefulSet });
    await plane.makeStuck(namespace, 'set', 'ImagePullBackOff');
    await expect(awaitObject(set)).rejects.toThrow('Pod plain/set-0: ImagePullBackOff: about set');
  });

  it('reports a failed Job', async () => {
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'job' }] } };
    const spec = { backoffLimit: 0, template };
    const job = await plane.kube.apply({ ...kinds.Job, metadata: { name: 'job', namespace }, spec });
    await plane.setStatus(await plane.podOf(namespace, 'job'), { phase: 'Failed' });
    await expect(awaitObject(job)).rejects.toThrow('BackoffLimitExceeded');
  });

  it('shows the events of an unbound claim', async () => {
    const spec = {
      accessModes: ['ReadWriteOnce'],
      storageClassName: 'absent',
      resources: { requests: { storage: 1 } },
    };
    const claim = await plane.kube.apply({
      ...kinds.PersistentVolumeClaim,
      metadata: { name: 'data', namespace },
      spec,
    });
    const stop = new AbortController();
    const wait = awaitReady(observer, [refOf(claim)], { ...options, signal: stop.signal });
    await statusBecomes(/^PersistentVolumeClaim plain\/data: .*"absent" not found/);
    stop.abort(new Error('time is up'));
    await expect(wait).rejects.toThrow('time is up');
  });

  it('returns the address of a Service, and names the finalizer that keeps it', async () => {
    const metadata = { name: 'git', namespace, finalizers: ['test.test/hold'] };
    const service = await plane.kube.apply({
      ...kinds.Service,
      metadata,
      spec: { type: 'LoadBalancer', ports: [{ port: 22 }] },
    });
    const address = awaitServiceAddress(observer, metadata, options);
    await statusBecomes(/no IP address/);
    await plane.setStatus(service, { loadBalancer: { ingress: [{ ip: '192.0.2.7' }] } });
    expect(await address).toBe('192.0.2.7');

    await plane.kube.delete(refOf(service));
    const gone = awaitGone(observer, refOf(service), options);
    await statusBecomes(/finalizer test.test\/hold/);
    await plane.kube.patch(refOf(service), { metadata: { finalizers: [] } });
    await gone;
  });
}
