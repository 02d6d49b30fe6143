import type { BaseInputTemplateProps, WidgetProps } from '@rjsf/utils';
import { useState, type ReactNode } from 'react';
import { Select, TextArea, TextInput } from './field.tsx';
import type { ShownSchema } from './shown-schema.ts';

export function Input({ schema, value, readonly, required, onChange }: BaseInputTemplateProps): ReactNode {
  const { writeOnly, fallback } = schema as ShownSchema;
  const [hasLines] = useState(textOf(value).includes('\n'));
  const [wasPasted, setPasted] = useState(false);
  const shared = {
    value: textOf(value),
    placeholder: textOf(fallback),
    readOnly: readonly,
    'aria-required': required,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || undefined),
  };
  if (hasLines || wasPasted) return <TextArea {...shared} autoFocus={wasPasted} />;
  return (
    <TextInput
      {...shared}
      type={writeOnly ? 'password' : 'text'}
      autoComplete={writeOnly ? 'new-password' : 'off'}
      inputMode={schema.type === 'integer' ? 'numeric' : undefined}
      // An input would join the lines of a key or a certificate.
      onPaste={(event) => {
        const text = event.clipboardData.getData('text');
        if (readonly || !text.trim().includes('\n')) return;
        event.preventDefault();
        setPasted(true);
        onChange(text);
      }}
    />
  );
}

function Switch(props: WidgetProps): ReactNode {
  const { schema, readonly, onChange } = props;
  const { fallback } = schema as ShownSchema;
  // Off would be a guess, as for a chart, whose defaults are not in its schema.
  if (fallback === undefined) return <Choice {...props} />;
  return (
    <TextInput
      type="checkbox"
      role="switch"
      checked={(props.value ?? fallback) === true}
      disabled={readonly}
      onChange={({ target }) => onChange(target.checked)}
    />
  );
}

function Choice({
  schema,
  value,
  options: { enumOptions = [] },
  readonly,
  onChange,
}: WidgetProps): ReactNode {
  const { fallback } = schema as ShownSchema;
  return (
    <Select
      value={enumOptions.findIndex((option) => option.value === value)}
      disabled={readonly}
      onChange={({ target }) => onChange(enumOptions[Number(target.value)]?.value)}
    >
      <option value={-1}>{fallback === undefined ? 'Not set' : `Default (${textOf(fallback)})`}</option>
      {enumOptions.map(({ label }, index) => (
        <option key={index} value={index}>
          {label}
        </option>
      ))}
    </Select>
  );
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

export const widgets = { CheckboxWidget: Switch, SelectWidget: Choice };
