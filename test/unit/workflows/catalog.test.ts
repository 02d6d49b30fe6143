import { expect, it } from 'vitest';
import { describeApp, findApps } from '../../../src/workflows/catalog.ts';

it('has apps with pinned images that need no value, and help for every value', () => {
  const apps = findApps('');
  expect(apps.length).toBeGreaterThanOrEqual(10);
  for (const { name, image } of apps) {
    expect(image).toMatch(/^[a-z.]+\.io\/.*:v?\d+\.\d+/);
    expect(describeApp(name).values.filter((row) => row.required || !row.description)).toEqual([]);
  }
});

it('describes nested, secret and fixed values as --set writes them', () => {
  const row = (app, name) => describeApp(app).values.find((value) => value.name === name);
  expect(row('vaultwarden', 'smtp.password')).toMatchObject({ type: 'string', secret: true });
  expect(row('vaultwarden', 'secretVariables.NAME')).toMatchObject({ secret: true });
  expect(row('vaultwarden', 'volumes.data.size')).toMatchObject({ default: '2Gi', secret: false });
  expect(row('pihole', 'upstreams')).toMatchObject({ type: 'string[]', fixed: false });
  expect(row('matrix', 'serverName')).toMatchObject({ fixed: true });
});
