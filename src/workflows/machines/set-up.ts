import { Observer } from '../../health/observer.ts';
import type { Kube } from '../../kube/kube.ts';
import { hasJoined } from '../../model/host-facts.ts';
import type { MachinesSpec } from '../../model/machines.ts';
import { isReady, nodeNamed, type ClusterNode } from '../../model/nodes.ts';
import { marksPatch } from '../../plan/machines/node-marks.ts';
import { mapHosts } from '../../plan/machines/record.ts';
import { runSteps } from '../../steps/run-steps.ts';
import type { Step, StepContext } from '../../steps/step.ts';
import type { Outcome } from '../carry-out.ts';
import type { Job } from '../job.ts';
import { hostSteps, missingRelease, type HostPlan } from './host-steps.ts';
import { awaitStockPartsGone, forgetFormerSelves, markNodes } from './node-steps.ts';
import { awaitNodes } from './node-waits.ts';
import { previewOf } from './step-lists.ts';
import type { Target } from './survey.ts';

export interface SetUp extends HostPlan {
  spec: MachinesSpec;
  /** Undefined while no server answers. */
  nodes?: ClusterNode[];
  /** Called once the API is up. */
  connect: (context: StepContext) => Promise<Kube>;
  /** Whether `connect` will have to issue a credential. */
  lacksCredential: boolean;
}

/** Gives checked hosts what they lack. The result is the spec with each node's name and the pinned release. */
export async function setUpHosts(job: Job, setUp: SetUp): Promise<Outcome<MachinesSpec>> {
  const { targets, contact, version, releases, nodes = [] } = setUp;
  let observer: Observer;

  const connect: Step = {
    title: setUp.lacksCredential ? 'Add your own credential to your kubeconfig' : 'Reach the cluster',
    async run(context) {
      observer = new Observer(await setUp.connect(context), job.signal);
      job.defer(() => observer.close());
    },
  };
  const forget: Step = {
    title: 'Forget the nodes of reinstalled hosts',
    needs: [connect],
    run: (context) => forgetFormerSelves(job, observer, targets, context),
  };
  const onHosts = hostSteps(setUp, (apiSteps) => {
    connect.needs = apiSteps;
    if (!hasJoined(contact)) return apiSteps;
    return targets.every(hasJoined) ? [connect] : [forget];
  });
  const finish: Step = {
    title: 'Wait for the nodes, and label them',
    needs: [connect, ...onHosts],
    async run(context) {
      await awaitNodes(
        observer,
        targets.map(({ name }) => name),
        context,
      );
      await markNodes(observer, targets, context);
      if (targets.some(({ facts }) => facts.k3s.stock)) await awaitStockPartsGone(observer, context);
    },
  };
  const steps = [...new Set([...onHosts, connect, finish])];
  const isAsWanted = (target: Target): boolean => {
    const node = nodeNamed(nodes, target.name);
    return node !== undefined && isReady(node) && !marksPatch(node, target);
  };
  const changed = steps.length > 2 || setUp.lacksCredential || !targets.every(isAsWanted);

  if (!job.dryRun) {
    const needs = targets.map((target) => ({ target, version: missingRelease(target, version) ?? '' }));
    await releases.obtain(
      job,
      needs.filter((need) => need.version),
    );
    await runSteps(steps, job);
  }
  const named = mapHosts(setUp.spec, (host) => {
    const target = targets.find(
      (each) => each.host.host === host.host && each.host.port === (host.port ?? setUp.spec.ssh?.port),
    );
    return { ...host, name: target?.name ?? host.name };
  });
  return {
    result: { ...named, k3s: releases.pinnedTo(version) },
    changed,
    ...(job.dryRun && { preview: changed ? previewOf(steps) : '' }),
  };
}
