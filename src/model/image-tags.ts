const tagAndDigest = /(?::([^:/@]+))?(@.*)?$/;

export function withoutTag(image: string): string {
  return image.replace(tagAndDigest, '');
}

/** Empty for an image without one. */
export function tagOf(image = ''): string {
  return tagAndDigest.exec(image)?.[1] ?? '';
}
