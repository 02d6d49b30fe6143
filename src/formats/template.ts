import Handlebars from 'handlebars';
import { helpers } from './template-helpers.ts';
import { parseTemplate, type Output } from './template-rewrite.ts';

const OPTIONS = {
  noEscape: true,
  knownHelpersOnly: true,
  knownHelpers: Object.fromEntries(Object.keys(helpers).map((name) => [name, true])),
};
const compiled = {
  yaml: new Map<string, Handlebars.TemplateDelegate>(),
  text: new Map<string, Handlebars.TemplateDelegate>(),
};

/** Every `{{x}}` becomes one YAML value on one line. Printing a missing value is an error. */
export function renderYamlTemplate(source: string, data: object): string {
  return render(source, data, 'yaml');
}

export function renderTextTemplate(source: string, data: object): string {
  return render(source, data, 'text');
}

function render(source: string, data: object, output: Output): string {
  const template = compiled[output].get(source) ?? Handlebars.compile(parseTemplate(source, output), OPTIONS);
  compiled[output].set(source, template);
  return template(data, { helpers, allowProtoPropertiesByDefault: false, allowProtoMethodsByDefault: false });
}
