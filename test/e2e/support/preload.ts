/** The variable that makes Node load a file of this folder ahead of pcloud. */
export function preload(file: string) {
  return { NODE_OPTIONS: `--import=${new URL(file, import.meta.url).href}` };
}
