import type { AppReport } from '../workflows/apps/report.ts';

/** One line on how an app stands after a change. */
export function describeApp({ name, url, address, suspended }: AppReport, waited: boolean): string {
  if (suspended) return `${name} is in git, and starts when the suspended environment is resumed.`;
  const places = [url, address].filter(Boolean).join(' and ');
  if (!waited) return `${name} is in git${places && `, and will answer at ${places}`}`;
  return `${name} is ready${places && ` at ${places}`}`;
}
