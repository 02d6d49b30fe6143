// The package's index would bring in Ajv, for a test helper.
import Form from '@rjsf/core/lib/components/Form.js';
import {
  TranslatableString,
  englishStringTranslator,
  type RJSFSchema,
  type ValidatorType,
} from '@rjsf/utils';
import { use, useEffect, useMemo, useRef, useState, type ReactNode } from 'react';
import type { PlainMap } from '../../../formats/plain-data.ts';
import { declaredKeys, type JsonSchema } from '../../../formats/schema.ts';
import { isValid } from '../../../formats/validation.ts';
import type { ValueForm } from '../../../formats/value-form.ts';
import type { Failure } from '../../protocol.ts';
import { Changes, type ChangeRequest } from '../use-change.ts';
import { Problems } from './field.tsx';
import { changesBetween, initialValues, problemsIn } from './form-values.ts';
import { shownSchema } from './shown-schema.ts';
import { templates } from './templates.tsx';
import { widgets } from './widgets.tsx';

interface SchemaFormProps {
  form: ValueForm;
  /** Fields that come before the schema's own. */
  lead?: ReactNode;
  /** What is wrong with those, by the name of the field. */
  leadProblems?: Record<string, string | undefined>;
  /** `changes` is the layer that holds what the user changed. */
  changeFor: (changes: PlainMap) => ChangeRequest;
}

/** The library's own validator needs eval. This one only picks among alternatives; `problemsIn` does the rest. */
const validator: ValidatorType<PlainMap> = {
  isValid: (schema, value, { definitions, $defs }) =>
    value !== undefined &&
    isValid(JSON.parse(JSON.stringify(value)), { definitions, $defs, ...schema } as JsonSchema),
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
};

const fillInNothing = {
  emptyObjectFields: 'skipDefaults',
  constAsDefaults: 'never',
  requiredBooleanDefault: 'skip',
} as const;

function translate(text: TranslatableString, parts?: string[]): string {
  return text === TranslatableString.NewStringDefault ? '' : englishStringTranslator(text, parts);
}

export function SchemaForm({ form, lead, leadProblems = {}, changeFor }: SchemaFormProps): ReactNode {
  const { start } = use(Changes);
  const [initial] = useState(() => initialValues(form));
  const [values, setValues] = useState(initial);
  const [refusals, setRefusals] = useState(0);
  const [refused, setRefused] = useState<Record<string, string>>({});
  const schema = useMemo(() => shownSchema(form) as RJSFSchema, [form]);
  const element = useRef<HTMLFormElement>(null);
  const problems = problemsIn(form, values);
  for (const [field, problem] of Object.entries({ ...leadProblems, ...refused }))
    if (problem) problems.set(field, problem);
  useEffect(() => {
    const field = element.current?.querySelector('.invalid');
    field?.closest('details')?.setAttribute('open', '');
    field?.querySelector<HTMLElement>('input, select, textarea, button')?.focus();
  }, [refusals]);

  function takeRefusal({ field = '', message, hint }: Failure): boolean {
    if (!element.current || !declaredKeys(form.schema).includes(field.split('.')[0]!)) return false;
    setRefused({ [field]: `${message.replace(/^the/, 'The')}. ${hint}` });
    setRefusals((count) => count + 1);
    return true;
  }

  return (
    <form
      ref={element}
      className="card form"
      noValidate
      onChange={() => setRefused({})}
      onSubmit={(event) => {
        event.preventDefault();
        setRefusals(problems.size > 0 ? refusals + 1 : 0);
        if (problems.size === 0) start({ ...changeFor(changesBetween(initial, values)), takeRefusal });
      }}
    >
      <Problems value={refusals > 0 ? problems : new Map()}>
        {lead}
        <Form<PlainMap>
          tagName="div"
          schema={schema}
          formData={values}
          onChange={({ formData = {} }) => {
            setValues(formData);
            setRefused({});
          }}
          validator={validator}
          templates={templates}
          widgets={widgets}
          translateString={translate}
          experimental_defaultFormStateBehavior={fillInNothing}
        >
          <></>
        </Form>
      </Problems>
      <footer>
        <button className="primary">Review the change</button>
        {refusals > 0 && problems.size > 0 ? (
          <span className="problem" role="alert">
            Correct {[...problems.keys()].map((field) => field.replace(/^#/, '') || 'the values').join(', ')}.
          </span>
        ) : (
          <small>You see the diff before anything is committed.</small>
        )}
      </footer>
    </form>
  );
}
