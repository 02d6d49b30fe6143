import { useState, type ReactNode } from 'react';
import type { ValueForm } from '../../../formats/value-form.ts';
import { checkEnvironmentName } from '../../../model/names.ts';
import { NameField, namePath, nameProblem } from '../form/name-field.tsx';
import { SchemaForm } from '../form/schema-form.tsx';
import { Empty, View } from '../parts/layout.tsx';
import { Answered } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { useAnswer } from '../use-answer.ts';

const about =
  'An environment holds apps that belong together, with a namespace, a private repo and keys of its own.';

export function NewEnvironmentView({ environments }: { environments: { name: string }[] }): ReactNode {
  const [name, setName] = useState('');
  return (
    <View title="New environment" trail={[['Overview', to()]]} about={about}>
      <Answered answer={useAnswer<ValueForm>('/environment-form')}>
        {(form) => (
          <SchemaForm
            form={form}
            lead={<NameField name={name} help="Such as home or shop." onChange={setName} />}
            leadProblems={{ [namePath]: nameProblem(name, checkEnvironmentName, environments) }}
            changeFor={(values) => ({
              title: `Create ${name}`,
              verb: 'Create',
              wish: { kind: 'create', name, settings: values },
              next: to(),
            })}
          />
        )}
      </Answered>
    </View>
  );
}

export function NoEnvironment(): ReactNode {
  return (
    <Empty title="No environment yet">
      <p>{about}</p>
      <a className="button primary" href={to('new-environment')}>
        Create the first one
      </a>
    </Empty>
  );
}
