/** What a new cluster gets. After that, the version that its servers run wins. */
export const defaultK3sVersion = 'v1.36.3+k3s1';

export const k3sVersionPattern = '^v(\\d+)\\.(\\d+)\\.(\\d+)(?:-rc\\d+)?\\+k3s(\\d+)$';

export const apiPort = 6443;

/** Longhorn runs on these two only. */
export type Architecture = 'amd64' | 'arm64';

/** The keys of k3s's config files are the names of its flags. */
export type K3sConfig = Record<string, string | boolean | string[]>;

/** Negative if `a` is the older release. */
export function compareReleases(a: string, b: string): number {
  const [first, second] = [a, b].map(numbersOf);
  return first!.map((number, index) => number - second![index]!).find((step) => step !== 0) ?? 0;
}

export function minorOf(release: string): number {
  return numbersOf(release)[1]!;
}

function numbersOf(release: string): number[] {
  return new RegExp(k3sVersionPattern).exec(release)?.slice(1).map(Number) ?? [0, 0, 0, 0];
}
