import { withoutTag } from '../../model/image-tags.ts';

export const dockerHub = 'docker.io';

/** As a container runtime reads an image: the first part is a registry only if it looks like a host. */
export function parseImage(image: string): { registry: string; repository: string } {
  const [first = '', ...rest] = withoutTag(image).split('/');
  const hasRegistry = rest.length > 0 && /[.:]|^localhost$/.test(first);
  const registry = hasRegistry ? first : dockerHub;
  const path = hasRegistry ? rest : [first, ...rest];
  const library = registry === dockerHub && path.length === 1 ? ['library'] : [];
  return { registry, repository: [registry, ...library, ...path].join('/') };
}
