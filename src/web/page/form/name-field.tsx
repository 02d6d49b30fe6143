import type { ReactNode } from 'react';
import { PcloudError } from '../../../model/errors.ts';
import { Field, TextInput } from './field.tsx';

/** No value of a schema has this path. */
export const namePath = '#name';

export function NameField(props: {
  name: string;
  help: string;
  onChange: (name: string) => void;
}): ReactNode {
  return (
    <Field id="name" path={namePath} label="Name" help={props.help} required>
      <TextInput value={props.name} onChange={({ target }) => props.onChange(target.value)} />
    </Field>
  );
}

export function nameProblem(
  name: string,
  check: (name: string) => void,
  taken: { name: string }[],
): string | undefined {
  if (name === '') return 'Fill this in.';
  if (taken.some((other) => other.name === name)) return `There is a ${name} already. Choose another name.`;
  try {
    check(name);
    return undefined;
  } catch (error) {
    if (!(error instanceof PcloudError)) throw error;
    return `${error.message.replace(/^the/, 'The')}. ${error.hint}`;
  }
}
