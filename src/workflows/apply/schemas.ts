import { fleetFileSchema } from '../../model/fleet-file.ts';
import { clusterFileSchema } from '../../model/machines.ts';
import { bootstrapInputSchema } from '../../model/settings.ts';
import { editorSchema } from '../../plan/apply/editor-schema.ts';
import { listCatalog, loadImageEntry } from '../../plan/catalog/catalog.ts';
import { templates } from '../../store/templates.ts';
import { openCatalog } from '../catalog.ts';

const schemas = {
  config: () => bootstrapInputSchema,
  cluster: () => clusterFileSchema,
  environment: () => editorSchema(listCatalog(openCatalog()), loadImageEntry(templates)),
  fleet: () => fleetFileSchema,
};

export type SchemaName = keyof typeof schemas;

/** Draft 7 is the newest that the YAML language server knows in full. */
export function publishedSchema(name: SchemaName): string {
  const schema = schemas[name]();
  return `${JSON.stringify({ $schema: 'http://json-schema.org/draft-07/schema#', ...schema }, asEditorsSeeIt, 2)}\n`;
}

/** pcloud reads `cpu: 4` as text where text is wanted, so an editor must not mark it. */
function asEditorsSeeIt(key: string, value: unknown): unknown {
  return key === 'type' && value === 'string' ? ['string', 'number', 'boolean'] : value;
}
