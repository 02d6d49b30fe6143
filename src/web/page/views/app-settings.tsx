import type { ReactNode } from 'react';
import { declaredKeys } from '../../../formats/schema.ts';
import type { ValueForm } from '../../../formats/value-form.ts';
import { SchemaForm } from '../form/schema-form.tsx';
import { Empty } from '../parts/layout.tsx';
import { Answered, Notes } from '../parts/text.tsx';
import { useAnswer } from '../use-answer.ts';

export function AppSettings({
  path,
  environment,
  name,
}: Record<'path' | 'environment' | 'name', string>): ReactNode {
  return (
    <Answered answer={useAnswer<ValueForm>(`${path}/form`)}>
      {(form) =>
        declaredKeys(form.schema).length > 0 ? (
          <SchemaForm
            form={form}
            changeFor={(values) => ({
              title: `Change ${name} in ${environment}`,
              verb: 'Apply',
              wish: { kind: 'set', environment, name, values },
            })}
          />
        ) : (
          <Empty title="Its source has no schema to make a form from">
            <Notes text="Change a chart's values with `pcloud app set`, and a kustomization with `pcloud app upgrade`." />
          </Empty>
        )
      }
    </Answered>
  );
}
