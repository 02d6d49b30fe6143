import { renderYamlTemplate } from '../formats/template.ts';

/** A folder of templates, by path relative to it. */
export interface Templates {
  read(path: string): string;
  /** Names directly in `folder`; none if it does not exist. */
  list(folder: string): string[];
}

export function render(templates: Templates, path: string, data: object): string {
  return renderYamlTemplate(templates.read(`${path}.hbs`), data);
}

/** Renders each template directly in a folder, by file name. One that comes out empty is left out. */
export function renderFolder(templates: Templates, folder: string, data: object): Record<string, string> {
  const rendered = templates
    .list(folder)
    .filter((name) => name.endsWith('.hbs'))
    .map((name) => name.slice(0, -'.hbs'.length))
    .map((name) => [name, render(templates, `${folder}/${name}`, data)] as const);
  return Object.fromEntries(rendered.filter(([, text]) => text.trim() !== ''));
}
