import { expect, it } from 'vitest';
import { alertRules } from '../../../../src/plan/observability/alerts.ts';
import { dashboard } from '../../../../src/plan/observability/dashboard.ts';
import { objectMetrics, scrapeConfig } from '../../../../src/plan/observability/metrics.ts';
import { formatFor } from '../../../../src/plan/observability/secrets.ts';

it('queries only metrics that are collected', () => {
  const fromObjects = objectMetrics.flatMap(({ metrics }) =>
    metrics.map(({ name }: any) => `pcloud_${name}`),
  );
  const kept = scrapeConfig.scrape_configs.flatMap((job: any) => job.metric_relabel_configs?.[0].regex ?? []);
  const collected = new RegExp(`^(${[...fromObjects, ...kept].join('|')})$`);
  const used = JSON.stringify([alertRules, dashboard]).match(/\b(pcloud|kubelet|container|machine)_\w+/g)!;
  expect(used.filter((name) => !collected.test(name))).toEqual([]);
  expect(fromObjects.filter((name) => !used.includes(name))).toEqual([]);
});

it.each([
  ['https://hooks.slack.com/services/a', 'slack'],
  ['https://discord.com/api/webhooks/1/a', 'discord'],
  ['https://discord.com/api/webhooks/1/a/slack', 'slack'],
  ['http://alerts.test:8080/discord.com?token=$a', 'alertmanager'],
])('%s expects the format %s', (url, format) => {
  expect(formatFor(url)).toBe(format);
});

it.each(['', 'alerts.test/a', 'ftp://alerts.test', 'https://a.test/a\nhttps://b.test', 'https://[a'])(
  'refuses the webhook %j',
  (url) => {
    expect(() => formatFor(url)).toThrow('not one URL');
  },
);
