import { describeRef, isKind, kinds } from '../kube/kinds.ts';
import type { Kube } from '../kube/kube.ts';
import type { ObjectName, ObjectRef, Phase } from '../model/objects.ts';
import { type Evidence, evidenceOf } from './evidence.ts';
import { faultOf } from './faults.ts';
import { lineageOf } from './lineage.ts';
import { nextStepFor } from './next-steps.ts';
import { describeProblem, type Problem } from './problem.ts';
import { ifAllowed, type Reader } from './reader.ts';
import { causesOf } from './root-cause.ts';
import { unitPhase } from './unit-phase.ts';
import type { Trouble } from './verdict.ts';

export interface Health {
  phase: Phase;
  /** The problem in one line, or why nothing runs. */
  reason?: string;
  problem?: Problem;
}

/** Each takes a connection of its own, and when hundreds of apps crash they share a cause. */
const MOST_LOGS = 20;

/** Says how units are doing, and why. Everything that shows a phase gets it here. */
export class Examiner {
  private readonly evidence = new Map<string, Promise<Evidence>>();
  private logs = 0;

  constructor(
    readonly reader: Reader,
    private readonly kube: Kube,
  ) {}

  async healthOf(unit: ObjectName): Promise<Health> {
    const { phase, trouble } = await unitPhase(this.reader, unit);
    if (!trouble) return { phase };
    const problem = await this.explain(trouble, unit);
    const isStuck = phase === 'Initializing' && problem.fault !== 'Progressing';
    return { phase: isStuck ? 'Unavailable' : phase, reason: describeProblem(problem), problem };
  }

  async explain(trouble: Trouble, unit: ObjectName): Promise<Problem> {
    const causes = await causesOf(trouble, this.reader);
    const root = causes.at(-1)!;
    const [object, { message, log }, ...lineages] = await Promise.all([
      ifAllowed(this.reader.get(root.subject)),
      this.evidenceFor(root),
      ...causes.map(({ subject }) => this.lineage(subject)),
    ]);
    const fault = faultOf(root, object);
    const chain = [{ ...unit, ...kinds.Kustomization }, ...lineages.flat()].filter(
      (ref) => !isKind(ref, kinds.ReplicaSet),
    );
    return {
      fault,
      chain: [...new Set(chain.map(describeRef))],
      message: isKind(root.subject, kinds.Kustomization) ? await inRepoTerms(message) : message,
      nextStep: nextStepFor(fault, root.subject, unit),
      ...(log.length > 0 && { log }),
    };
  }

  private async lineage(subject: ObjectRef): Promise<ObjectRef[]> {
    const isSource = isKind(subject, kinds.GitRepository);
    const object = isSource ? undefined : await ifAllowed(this.reader.get(subject));
    return object ? lineageOf(object, this.reader) : [subject];
  }

  /** Asked for once, however often the same trouble is looked at. */
  private evidenceFor(trouble: Trouble): Promise<Evidence> {
    const key = JSON.stringify(trouble);
    if (!this.evidence.has(key)) {
      const skipsLog = trouble.state === 'failed' && trouble.log && ++this.logs > MOST_LOGS;
      this.evidence.set(
        key,
        evidenceOf(skipsLog ? { ...trouble, log: undefined } : trouble, this.reader, this.kube),
      );
    }
    return this.evidence.get(key)!;
  }
}

async function inRepoTerms(message: string): Promise<string> {
  return (await import('../plan/culprits.ts')).withRepoPaths(message);
}
