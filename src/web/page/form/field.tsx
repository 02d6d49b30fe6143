import { createContext, use, type ComponentProps, type ReactNode } from 'react';
import { Prose } from '../parts/text.tsx';

/** By the path of the field. */
export const Problems = createContext(new Map<string, string>());

/** What ties a control to its label, its help and its problem. */
export const Control = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: boolean }>(
  {},
);

interface FieldProps {
  id: string;
  path: string;
  label: string;
  help?: string;
  required?: boolean;
  children: ReactNode;
}

export function Field({ id, path, label, help, required, children }: FieldProps): ReactNode {
  const problem = use(Problems).get(path);
  return (
    <div className={problem ? 'field invalid' : 'field'}>
      <label htmlFor={id}>
        {label} {required && <small>required</small>}
      </label>
      <Control value={{ id, 'aria-describedby': `${id}-about`, 'aria-invalid': problem !== undefined }}>
        {children}
      </Control>
      <div id={`${id}-about`} className="help">
        {problem && <Problem text={problem} />}
        {help}
      </div>
    </div>
  );
}

export function Problem({ text }: { text: string }): ReactNode {
  return (
    <p className="problem">
      <Prose text={text} />
    </p>
  );
}

export function TextArea(props: ComponentProps<'textarea'>): ReactNode {
  return <textarea rows={5} spellCheck={false} {...props} {...use(Control)} />;
}

export function TextInput(props: ComponentProps<'input'>): ReactNode {
  return <input autoComplete="off" autoCapitalize="off" spellCheck={false} {...props} {...use(Control)} />;
}

export function Select(props: ComponentProps<'select'>): ReactNode {
  return <select {...props} {...use(Control)} />;
}
