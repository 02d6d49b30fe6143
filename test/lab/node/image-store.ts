import { pause } from '../kube/waiting.ts';

const parallelPulls = 4;

/** The name that a container runtime gives an image: with registry and tag. */
export function fullImageName(image: string): string {
  const hasRegistry = /^([^/]*[.:][^/]*|localhost)\//.test(image);
  const path = hasRegistry ? image : `docker.io/${image}`;
  const tagged = /:[^/]+$/.test(path) ? path : `${path}:latest`;
  return tagged.replace(/^docker\.io\/(?=[^/]+$)/, 'docker.io/library/');
}

/** A node's images. Pulls run four at a time, first come first served. */
export class ImageStore {
  private readonly present = new Set<string>();
  private readonly pulls = new Map<string, Promise<void>>();
  // Pulls take equally long, so the lane that frees first is the one that was taken first.
  private readonly lanes = Array.from({ length: parallelPulls }, () => Promise.resolve());

  constructor(
    private readonly pullSeconds: number,
    private readonly changed: (names: string[]) => void,
  ) {}

  has(image: string): boolean {
    return this.present.has(fullImageName(image));
  }

  async pull(image: string) {
    const name = fullImageName(image);
    if (name.includes('missing')) {
      throw new Error(
        `rpc error: code = NotFound desc = failed to pull and unpack image "${name}": ` +
          `failed to resolve reference "${name}": ${name}: not found`,
      );
    }
    if (!this.pulls.has(name)) {
      const pull = this.lanes.shift()!.then(async () => {
        await pause(this.pullSeconds);
        this.changed([...this.present.add(name)]);
      });
      this.lanes.push(pull);
      this.pulls.set(name, pull);
    }
    await this.pulls.get(name);
  }
}
