const parts = ['major', 'minor', 'patch'] as const;

export type VersionPart = (typeof parts)[number];

/** Whether `to` is older than `from` in `part` or one before it. A tag that starts with no number is never older. */
export function isDowngrade(from: string, to: string, part: VersionPart): boolean {
  const [before, after] = [from, to].map(numbersOf);
  const steps = before!
    .slice(0, Math.min(parts.indexOf(part) + 1, after!.length))
    .map((number, index) => after![index]! - number);
  return (steps.find((step) => step !== 0) ?? 0) < 0;
}

export function numbersOf(tag: string): number[] {
  return /^v?(\d+(\.\d+)*)/.exec(tag)?.[1]!.split('.').map(Number) ?? [];
}
