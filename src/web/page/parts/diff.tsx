import type { ReactNode } from 'react';
import { readPreview, type FileDiff } from '../read-preview.ts';

const lineClasses: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };
const mostOpenFiles = 3;
/** The files that hold what the user chose. The others follow from them. */
const chosen = /(^|\/)(config|environment|cluster)\.yaml$/;

export function Diff({ preview }: { preview: string }): ReactNode {
  return readPreview(preview).map(({ title, files }, index) => {
    const first = files.filter(({ path }) => files.length <= mostOpenFiles || chosen.test(path));
    const rest = files.filter((file) => !first.includes(file));
    const closed = rest.map((file) => <File key={file.path} {...file} open={false} />);
    return (
      <section key={index} className="commit">
        <h3>{title}</h3>
        {first.map((file) => (
          <File key={file.path} {...file} open />
        ))}
        {first.length > 0 && rest.length > 1 ? (
          <details>
            <summary className="file">and {rest.length} more files</summary>
            {closed}
          </details>
        ) : (
          closed
        )}
      </section>
    );
  });
}

function File({ path, lines, open }: FileDiff & { open: boolean }): ReactNode {
  if (lines.length === 0) return <p className="file">{path}</p>;
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <details open={open}>
      <summary className="file">
        <span>{path}</span>
        {count('+') > 0 && <ins>+{count('+')}</ins>}
        {count('-') > 0 && <del>−{count('-')}</del>}
      </summary>
      <pre>
        {lines.map((line, index) => (
          <span key={index} className={lineClasses[line[0]!]}>
            {line}
            {'\n'}
          </span>
        ))}
      </pre>
    </details>
  );
}
