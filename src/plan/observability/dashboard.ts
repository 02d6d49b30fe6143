import { queries } from './metrics.ts';

export const metricsSource = { type: 'prometheus', uid: 'metrics' };

function panel(
  type: string,
  title: string,
  [x, y, w, h]: number[],
  target: object,
  defaults: object,
): object {
  return {
    type,
    title,
    datasource: metricsSource,
    gridPos: { x, y, w, h },
    targets: [{ refId: 'A', ...target }],
    fieldConfig: { defaults, overrides: [] },
  };
}

function redFrom(value: number): object {
  const steps = [
    { color: 'green', value: null },
    { color: 'red', value },
  ];
  return { thresholds: { mode: 'absolute', steps } };
}

function count(title: string, x: number, query: string): object {
  return panel(
    'stat',
    title,
    [x, 0, 8, 4],
    { expr: `count(${query}) or vector(0)`, instant: true },
    redFrom(1),
  );
}

function share(title: string, place: number[], expr: string, legendFormat: string): object {
  return panel('timeseries', title, place, { expr, legendFormat }, { unit: 'percentunit', min: 0, max: 1 });
}

function list(title: string, place: number[], expr: string): object {
  return {
    ...panel('table', title, place, { expr, instant: true, format: 'table' }, { noValue: 'None' }),
    transformations: [{ id: 'organize', options: { excludeByName: { Time: true, Value: true } } }],
  };
}

const panels = [
  count('Nodes that are down', 0, queries.nodesDown),
  count('Volumes that have lost copies', 8, queries.volumesDegraded),
  count('Flux objects that are not ready', 16, queries.fluxFailing),
  share('CPU by node', [0, 4, 8, 8], queries.nodeCpu, '{{node}}'),
  share('Memory by node', [8, 4, 8, 8], queries.nodeMemory, '{{node}}'),
  share('Disks by node', [16, 4, 8, 8], queries.nodeDisk, '{{node}} {{device}}'),
  share(
    'How full the volumes are',
    [0, 12, 24, 8],
    queries.volumeFill,
    '{{namespace}}/{{persistentvolumeclaim}}',
  ),
  list('Degraded volumes', [0, 20, 12, 8], queries.volumesDegraded),
  list('Failing in Flux', [12, 20, 12, 8], queries.fluxFailing),
];

export const dashboard = {
  uid: 'pcloud',
  title: 'pcloud',
  schemaVersion: 39,
  refresh: '1m',
  time: { from: 'now-24h', to: 'now' },
  panels: panels.map((each, index) => ({ id: index + 1, ...each })),
};
