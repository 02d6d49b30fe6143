export interface FileDiff {
  path: string;
  lines: string[];
}

/** A commit with its files, or a write that is no commit. */
export interface PreviewPart {
  title: string;
  files: FileDiff[];
}

/** Splits what `--dry-run` prints. A hunk is counted off, since a line in it can look like a header. */
export function readPreview(preview: string): PreviewPart[] {
  const parts: PreviewPart[] = [];
  let [before, remaining] = ['', 0];
  for (const line of preview.split('\n').filter(Boolean)) {
    const files = parts.at(-1)?.files ?? [];
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (remaining > 0 || hunk || line.startsWith('\\')) {
      files.at(-1)?.lines.push(line);
      if (hunk) remaining = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      else if (!line.startsWith('\\')) remaining -= line.startsWith(' ') ? 2 : 1;
    } else if (line.startsWith('# ')) parts.push({ title: line.slice(2), files: [] });
    else if (line.startsWith('--- ')) before = line;
    else if (!line.startsWith('+++ ')) files.push({ path: line, lines: [] });
    else
      files.push({
        path: (line === '+++ /dev/null' ? before : line).replace(/^... ([ab]\/)?/, ''),
        lines: [],
      });
  }
  return parts;
}
