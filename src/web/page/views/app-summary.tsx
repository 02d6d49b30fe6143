import { use, useState, type ReactNode } from 'react';
import type { AppFacts } from '../../protocol.ts';
import { call, failureOf } from '../client.ts';
import { Answered, AppNotes, FailureNotice } from '../parts/text.tsx';
import { useAnswer, type Answer } from '../use-answer.ts';
import { Changes } from '../use-change.ts';

export function AppSummary({ path, stamp }: { path: string; stamp: string }): ReactNode {
  return (
    <Answered answer={useAnswer<AppFacts>(path, stamp + use(Changes).version)}>
      {({ source, address, images, volumes, secretNames, notes }) => (
        <>
          <dl className="card facts">
            <Fact term="Source" values={[source]} />
            <Fact term="Image" values={images} />
            <Fact term="Address" values={[address]} />
            <Fact term="Volumes" values={volumes.map(({ name, size }) => `${name}, ${size}`)} />
          </dl>
          {secretNames.length > 0 && (
            <section>
              <h2>Secrets</h2>
              <ul className="card rows">
                {secretNames.map((name) => (
                  <Secret key={name} path={path} name={name} />
                ))}
              </ul>
            </section>
          )}
          {notes && (
            <section>
              <h2>Getting started</h2>
              <div className="card">
                <AppNotes text={notes} />
              </div>
            </section>
          )}
        </>
      )}
    </Answered>
  );
}

function Fact({ term, values }: { term: string; values: (string | undefined)[] }): ReactNode {
  return (
    values.some(Boolean) && (
      <div>
        <dt>{term}</dt>
        <dd>{values.join('\n')}</dd>
      </div>
    )
  );
}

function Secret({ path, name }: { path: string; name: string }): ReactNode {
  const [{ value, failure }, setAnswer] = useState<Answer<string>>({});
  const [isCopied, setCopied] = useState(false);
  const toggle = (): void => {
    setCopied(false);
    if (value !== undefined) return setAnswer({});
    call<string>(`${path}/reveal?${new URLSearchParams({ secret: name })}`, { method: 'POST' }).then(
      (secret) => setAnswer({ value: secret }),
      (error: unknown) => setAnswer({ failure: failureOf(error) }),
    );
  };
  const verb = value === undefined ? 'Reveal' : 'Hide';
  return (
    <li>
      <div>
        <strong>{name}</strong>
        <p className="secret">{value ?? '••••••••••••'}</p>
        {failure && <FailureNotice failure={failure} />}
      </div>
      {value !== undefined && (
        <button onClick={() => void navigator.clipboard.writeText(value).then(() => setCopied(true))}>
          {isCopied ? 'Copied' : 'Copy'}
        </button>
      )}
      <button aria-label={`${verb} ${name}`} onClick={toggle}>
        {verb}
      </button>
    </li>
  );
}
