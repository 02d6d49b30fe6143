import {
  ADDITIONAL_PROPERTY_FLAG,
  canExpand,
  getSchemaType,
  type ArrayFieldItemTemplateProps,
  type ArrayFieldTemplateProps,
  type FieldTemplateProps,
  type ObjectFieldTemplateProps,
} from '@rjsf/utils';
import { use, useState, type ReactNode } from 'react';
import { formatPath } from '../../../formats/value-path.ts';
import { Control, Field, Problem, Problems } from './field.tsx';
import { storedSecret } from './form-values.ts';
import type { ShownSchema } from './shown-schema.ts';
import { Input } from './widgets.tsx';

/** Values that every app has and few need. */
const advanced = ['tag', 'resources', 'variables', 'secretVariables', 'variablesFrom'];

function FieldTemplate(props: FieldTemplateProps): ReactNode {
  const { id, fieldPathId, label, rawDescription, schema, readonly, onChange, children } = props;
  const path = formatPath(fieldPathId.path);
  const step = fieldPathId.path.at(-1);
  const problem = use(Problems).get(path);
  const [wasStored] = useState(props.formData === storedSecret);
  const isStored = props.formData === storedSecret;
  const isEntry = ADDITIONAL_PROPERTY_FLAG in schema;
  const isGroup = !isStored && ['object', 'array'].includes(String(getSchemaType(schema)));
  if (step === undefined) return children;

  const help = [
    !isEntry && rawDescription,
    readonly && 'It cannot change after the install.',
    wasStored && !isStored && !isEntry && 'Left empty, the stored secret is removed.',
  ];
  const field = isGroup ? (
    <fieldset className={problem && 'invalid'}>
      <legend>{label}</legend>
      {rawDescription && <p className="help">{rawDescription}</p>}
      {problem && <Problem text={problem} />}
      {children}
    </fieldset>
  ) : (
    <Field
      id={id}
      path={path}
      label={isEntry ? 'Value' : typeof step === 'number' ? `Item ${step + 1}` : label}
      help={help.filter(Boolean).join(' ')}
      required={
        props.required && fieldPathId.path.length === 1 && (schema as ShownSchema).fallback === undefined
      }
    >
      {isStored ? (
        <StoredSecret onReplace={() => onChange(isEntry ? '' : undefined, fieldPathId.path)} />
      ) : (
        children
      )}
    </Field>
  );
  if (!isEntry) return field;
  return (
    <div className="entry">
      <div className="field">
        <label htmlFor={`${id}-key`}>Name</label>
        <input
          id={`${id}-key`}
          defaultValue={label}
          autoFocus={label.startsWith('newKey')}
          onFocus={({ target }) => target.select()}
          // The page does not have the secret, and so cannot move it.
          readOnly={JSON.stringify(props.formData ?? '').includes(JSON.stringify(storedSecret))}
          spellCheck={false}
          onBlur={props.onKeyRenameBlur}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
        />
      </div>
      {field}
      <RemoveButton what={label} onClick={props.onRemoveProperty} />
    </div>
  );
}

function StoredSecret({ onReplace }: { onReplace: () => void }): ReactNode {
  const { id = '' } = use(Control);
  const replace = (): void => {
    onReplace();
    requestAnimationFrame(() => document.getElementById(id)?.focus());
  };
  return (
    <div className="stored">
      <input id={id} readOnly value="Set, hidden" />
      <button type="button" onClick={replace}>
        Replace
      </button>
    </div>
  );
}

function ObjectFieldTemplate(props: ObjectFieldTemplateProps): ReactNode {
  const { properties, schema, title, fieldPathId, onAddProperty } = props;
  const isRoot = fieldPathId.path.length === 0;
  const folded = properties.filter(({ name }) => isRoot && advanced.includes(name));
  const [startsOpen] = useState(folded.some(({ name }) => name in (props.formData ?? {})));
  const rank = ({ name }: { name: string }): number =>
    isRoot && schema.required ? schema.required.toReversed().indexOf(name) : 0;
  return (
    <div className="fields">
      {properties
        .filter((property) => !folded.includes(property))
        .toSorted((a, b) => rank(b) - rank(a))
        .map(({ content }) => content)}
      {canExpand(schema, {}, props.formData) && <AddButton to={title} onClick={onAddProperty} />}
      {folded.length > 0 && (
        <details open={startsOpen}>
          <summary>Advanced: version, resources and variables</summary>
          <div className="fields">{folded.map(({ content }) => content)}</div>
        </details>
      )}
    </div>
  );
}

function ArrayFieldTemplate({
  items,
  canAdd,
  title,
  schema,
  onAddClick,
}: ArrayFieldTemplateProps): ReactNode {
  const { fallback } = schema as ShownSchema;
  return (
    <div className="fields">
      {items}
      {items.length === 0 && fallback !== undefined && (
        <p className="help">Default: {JSON.stringify(fallback)}</p>
      )}
      {canAdd && <AddButton to={title} onClick={onAddClick} />}
    </div>
  );
}

function ArrayFieldItemTemplate({ children, index, buttonsProps }: ArrayFieldItemTemplateProps): ReactNode {
  return (
    <div className="entry">
      {children}
      <RemoveButton what={`item ${index + 1}`} onClick={buttonsProps.onRemoveItem} />
    </div>
  );
}

function AddButton({ to, onClick }: { to: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" className="add" aria-label={`Add to ${to}`} onClick={onClick}>
      + Add
    </button>
  );
}

function RemoveButton({ what, onClick }: { what: string; onClick: () => void }): ReactNode {
  return (
    <button type="button" aria-label={`Remove ${what}`} onClick={onClick}>
      Remove
    </button>
  );
}

function UnsupportedFieldTemplate(): ReactNode {
  return (
    <p className="help">
      Its schema names no type. Change it with <code>pcloud app set</code>.
    </p>
  );
}

export const templates = {
  UnsupportedFieldTemplate,
  FieldTemplate,
  ObjectFieldTemplate,
  ArrayFieldTemplate,
  ArrayFieldItemTemplate,
  BaseInputTemplate: Input,
};
