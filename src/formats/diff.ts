import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';

/** Empty when nothing changed. Undefined stands for a file that does not exist. */
export function unifiedDiff(path: string, before: Buffer | undefined, after: Buffer | undefined): string {
  if (before && after ? before.equals(after) : before === after) return '';
  if ([before, after].some((bytes) => /[\0\ufffd]/.test(bytes?.toString() ?? ''))) {
    const change = before && after ? 'changed' : after ? 'added' : 'deleted';
    return `Binary file ${path} ${change} (${(after ?? before)?.length} bytes)\n`;
  }
  return createTwoFilesPatch(
    before ? `a/${path}` : '/dev/null',
    after ? `b/${path}` : '/dev/null',
    before?.toString() ?? '',
    after?.toString() ?? '',
    undefined,
    undefined,
    { context: 3, headerOptions: FILE_HEADERS_ONLY },
  );
}
