import { conditionOf, isTrue } from '../../kube/objects.ts';
import { amountOf } from '../../plan/catalog/resources.ts';
import { takesPods, type Node } from '../cluster-facts.ts';
import { orOk, problem, some, warning, type Verdict } from './finding.ts';
import { namesOf, type Survey } from './survey.ts';

const pressures = ['DiskPressure', 'MemoryPressure', 'PIDPressure', 'NetworkUnavailable'];
const gibibyte = 1024 ** 3;

/** A little under 2 CPUs, 4 GiB and 32 GB, since the system keeps some of each. */
const comfortable = { cpu: 1.5, memory: 3.2 * gibibyte, 'ephemeral-storage': 20 * gibibyte };
/** Below this, the platform's own pods cannot all be placed. */
const needed = { cpu: 0.5, memory: gibibyte, pods: 25 };

export function checkNodes({ nodes }: Pick<Survey, 'nodes'>): Verdict[] {
  const noRoom =
    !nodes.some((node) => takesPods(node) && !node.spec.unschedulable) &&
    problem('no node takes ordinary pods', 'Add a worker, or take the taint or cordon off a node.');
  return orOk([noRoom, ...nodes.flatMap(judgeNode)], `ready: ${some(namesOf(nodes))}`);
}

function judgeNode(node: Node): Verdict[] {
  const { name } = node.metadata;
  if (!isTrue(node, 'Ready')) {
    const reason = conditionOf(node, 'Ready')?.message ?? 'it has never reported';
    const remedy = 'Bring it back, or take it out of the cluster: the platform runs pods on every node.';
    return [problem(`the node ${name} is not ready: ${reason}`, remedy)];
  }
  const verdicts = pressures
    .filter((pressure) => isTrue(node, pressure))
    .map((pressure) =>
      warning(`the node ${name} reports ${pressure}`, `See \`kubectl describe node ${name}\`.`),
    );
  if (node.spec.unschedulable)
    verdicts.push(
      warning(`the node ${name} is cordoned`, `Run \`kubectl uncordon ${name}\` when it is fit.`),
    );
  return verdicts;
}

export function checkCapacity({ nodes, pods }: Pick<Survey, 'nodes' | 'pods'>, isEmpty: boolean): Verdict[] {
  const workers = nodes.filter(takesPods);
  const placed = pods.filter(({ spec }) => namesOf(workers).includes(spec.nodeName ?? ''));
  const requests = placed.flatMap(({ spec }) => spec.containers.map(({ resources }) => resources?.requests));
  const unrequested = (resource: string): number =>
    total(workers.map(({ status }) => status?.allocatable?.[resource])) -
    total(requests.map((request) => request?.[resource]));
  const free = {
    cpu: unrequested('cpu'),
    memory: unrequested('memory'),
    pods: unrequested('pods') - placed.length,
  };
  const isFull = free.cpu < needed.cpu || free.memory < needed.memory || free.pods < needed.pods;
  const small = workers.filter(({ status }) =>
    Object.entries(comfortable).some(([resource, least]) => total([status?.allocatable?.[resource]]) < least),
  );
  return orOk(
    [
      isFull &&
        (isEmpty ? problem : warning)(
          `the nodes have only ${describe(free)} left`,
          isEmpty
            ? `Make room for at least ${describe(needed)}, or add a node.`
            : 'Add a node before more apps.',
        ),
      small.length > 0 &&
        warning(
          `under 2 CPUs, 4 GiB of memory or 32 GB of disk on ${some(namesOf(small))}`,
          'Expect room for few apps there. Longhorn advises 4 CPUs and 4 GiB.',
        ),
    ],
    `${describe(free)} left`,
  );
}

function total(amounts: (string | undefined)[]): number {
  return amounts.reduce((sum, amount = '0') => sum + amountOf(amount), 0);
}

function describe({ cpu, memory, pods }: typeof needed): string {
  const rounded = (amount: number): number => Number(amount.toFixed(1));
  return `${rounded(cpu)} CPUs, ${rounded(memory / gibibyte)} GiB and ${pods} pods`;
}
