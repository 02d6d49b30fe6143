import { useMemo, useState, type ReactNode } from 'react';
import { checkName } from '../../../model/names.ts';
import type { CatalogApp } from '../../protocol.ts';
import { Field, Select } from '../form/field.tsx';
import { NameField, namePath, nameProblem } from '../form/name-field.tsx';
import { SchemaForm } from '../form/schema-form.tsx';
import { Empty, View } from '../parts/layout.tsx';
import { Answered, OutsideLink } from '../parts/text.tsx';
import { to } from '../routes.ts';
import { useAnswer } from '../use-answer.ts';
import { NoEnvironment } from './new-environment.tsx';

interface InstallProps {
  environments: { name: string; apps: { name: string }[] }[];
  environment?: string;
  /** Left out for an image of the user's own. */
  app?: string;
}

export function InstallView(props: InstallProps): ReactNode {
  const { app, environment, environments } = props;
  const answer = useAnswer<CatalogApp[] | CatalogApp>(app ? '/catalog' : '/image');
  const offer = [answer.value ?? []].flat().find(({ name }) => name === (app ?? name));
  return (
    <View
      title={`Install ${app ?? 'your own image'}`}
      trail={[['Catalog', to('catalog', environment)]]}
      about={
        <>
          {offer?.description} {offer?.homepage && <OutsideLink url={offer.homepage}>Home page</OutsideLink>}
        </>
      }
    >
      <Answered answer={answer}>
        {() => {
          if (!offer) return <Empty title="The catalog has no such app" />;
          return environments.length > 0 ? <InstallForm {...props} offer={offer} /> : <NoEnvironment />;
        }}
      </Answered>
    </View>
  );
}

function InstallForm({
  app,
  offer,
  environments,
  ...given
}: InstallProps & { offer: CatalogApp }): ReactNode {
  const [name, setName] = useState(app ?? '');
  const [chosen, choose] = useState(given.environment ?? environments[0]!.name);
  const { name: environment, apps } = environments.find((each) => each.name === chosen) ?? environments[0]!;
  const form = useMemo(() => ({ schema: offer.schema }), [offer]);
  return (
    <SchemaForm
      form={form}
      lead={
        <div className="pair">
          <Field id="environment" path="#environment" label="Environment">
            <Select value={environment} onChange={({ target }) => choose(target.value)}>
              {environments.map((each) => (
                <option key={each.name}>{each.name}</option>
              ))}
            </Select>
          </Field>
          <NameField name={name} help="Also the first part of its address." onChange={setName} />
        </div>
      }
      leadProblems={{ [namePath]: nameProblem(name, (text) => checkName('app', text), apps) }}
      changeFor={(values) => ({
        title: `Install ${name} in ${environment}`,
        verb: 'Install',
        wish: { kind: 'install', environment, name, app, values },
        next: to('apps', environment, name),
      })}
    />
  );
}
