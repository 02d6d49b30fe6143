import type { Step } from '../../steps/step.ts';

/** Makes each step wait for the one before it, and leaves out those that do not apply. */
export function inOrder(candidates: (Step | false | undefined)[]): Step[] {
  const steps: Step[] = [];
  for (const step of candidates) {
    if (step) steps.push({ ...step, needs: [...(step.needs ?? []), ...steps.slice(-1)] });
  }
  return steps;
}

export function previewOf(steps: Step[]): string {
  return steps.map(({ title }) => `# ${title}\n`).join('');
}
