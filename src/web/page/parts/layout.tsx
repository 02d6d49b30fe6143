import { useEffect, useRef, type CSSProperties, type ReactNode } from 'react';

interface ViewProps {
  title: string;
  /** The places above this one, as text and address. */
  trail?: [string, string][];
  tile?: boolean;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** The heading takes the focus, so that the keyboard and a screen reader arrive where the eye does. */
export function View({ title, trail, tile, about, actions, children }: ViewProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · pcloud`;
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [title]);
  return (
    <>
      {trail && (
        <nav className="trail" aria-label="Breadcrumb">
          {trail.map(([text, href]) => (
            <a key={href} href={href}>
              {text}
            </a>
          ))}
        </nav>
      )}
      <header className="heading">
        {tile && <Tile name={title} />}
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {about && <div className="about">{about}</div>}
        </div>
        {actions && <div className="actions">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function Tabs({
  label,
  tabs,
  current,
}: {
  label: string;
  tabs: [string, string][];
  current: string;
}): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(([text, href]) => (
        <a key={href} href={href} aria-current={href === current ? 'page' : undefined}>
          {text}
        </a>
      ))}
    </nav>
  );
}

/** Stands in for a logo, in a colour that follows from the name. */
export function Tile({ name }: { name: string }): ReactNode {
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return (
    <span className="tile" style={{ '--hue': hue } as CSSProperties} data-letter={name[0]} aria-hidden />
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}
