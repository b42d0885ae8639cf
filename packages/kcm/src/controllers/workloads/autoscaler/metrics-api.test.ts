import { ApiError } from '@outtree/controller-framework';
import { Namespace, Service } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { ago, NOW } from '../../../../test/samples.js';
import { MetricsApi } from './metrics-api.js';

const CUSTOM = '/apis/custom.metrics.k8s.io';
const metric = { name: 'a/b', selector: { matchLabels: { verb: 'get' } } };

function answering(items: object[] | null) {
  const requests = [];
  const getPath = (path: string, options?: { query: object }) => {
    if (path === CUSTOM) return Promise.resolve({ preferredVersion: { version: 'v9' } });
    requests.push([path, options?.query]);
    return Promise.resolve({ items });
  };
  return { api: new MetricsApi({ getPath }, 'ns'), requests };
}

it.each([
  [{ app: '1', proxy: '500m' }, undefined, 1500],
  [{ app: '1', proxy: '500m' }, 'proxy', 500],
  [{ app: '1', proxy: undefined }, undefined, undefined],
  [{ app: '1', proxy: undefined }, 'app', 1000],
  [{ app: '1' }, 'proxy', undefined],
  [undefined, undefined, undefined],
  [null, undefined, undefined],
])('containers that use %j give, for %s, the sample %s', async (usages, container, value) => {
  const containers =
    usages && Object.entries(usages).map(([name, cpu]) => ({ name, usage: cpu && { cpu } }));
  const pod = { metadata: { name: 'a' }, timestamp: ago(0), window: '30s', containers };
  const { api, requests } = answering([pod]);
  const samples = await api.resource('cpu', 'app=web', container);
  expect(samples.get('a')).toEqual(value && { value, since: NOW - 30_000 });
  expect(requests).toEqual([
    ['/apis/metrics.k8s.io/v1beta1/namespaces/ns/pods', { labelSelector: 'app=web' }],
  ]);
});

it.each<[string, (api: MetricsApi) => Promise<unknown>, unknown, string?]>([
  ['pods/*', (api) => api.pods(metric, 'app=web'), new Map([['a', { value: 2000 }]]), 'app=web'],
  ['services/x%3Fy', (api) => api.object(metric, Service, 'x?y'), 2000, undefined],
  ['metrics', (api) => api.object(metric, Namespace, 'another'), 2000, undefined],
])('a custom metric is read from %s', async (subject, read, result, labelSelector) => {
  const { api, requests } = answering([{ describedObject: { name: 'a' }, value: '2' }]);
  expect(await read(api)).toEqual(result);
  expect(requests).toEqual([
    [
      `${CUSTOM}/v9/namespaces/ns/${subject}/a%2Fb`,
      { labelSelector, metricLabelSelector: 'verb=get' },
    ],
  ]);
});

it('the values of an external metric are added up', async () => {
  const { api, requests } = answering([{ value: '2' }, { value: '500m' }]);
  expect(await api.external(metric)).toBe(2500);
  expect(requests).toEqual([
    ['/apis/external.metrics.k8s.io/v1beta1/namespaces/ns/a%2Fb', { labelSelector: 'verb=get' }],
  ]);
});

it.each([
  [null, 'no values'],
  [[], 'no values'],
  [[{ value: '1' }, { value: '2' }], 'several values'],
])('the answer %j for one object is an error', async (items, message) => {
  await expect(answering(items).api.object(metric, Service, 'a')).rejects.toThrow(message);
});

it('a sample without a window begins at its timestamp', async () => {
  const containers = [{ name: 'app', usage: { cpu: '1' } }];
  const { api } = answering([{ metadata: { name: 'a' }, timestamp: ago(0), containers }]);
  expect((await api.resource('cpu', '')).get('a')).toEqual({ value: 1000, since: NOW });
});

const refusal = (code: number, message: string) => new ApiError(code, { message });

it.each([
  // The name, the adapter's answers in the order that it must be asked, and the result.
  ['Lag', { lag: ['1'] }, '1000'],
  ['Lag', { lag: [], Lag: ['2'] }, '2000'],
  ['Lag', { lag: refusal(404, 'unknown'), Lag: ['2'] }, '2000'],
  ['Lag', { lag: refusal(500, 'unknown'), Lag: ['2'] }, '2000'],
  ['Lag', { lag: refusal(500, 'broker down'), Lag: refusal(404, 'unknown') }, 'broker down'],
  ['Lag', { lag: new Error('timed out') }, 'timed out'],
  ['lag', { lag: [] }, 'no values'],
])('the external metric %s, with the answers %j, gives %s', async (name, answers, result) => {
  const asked = [];
  const getPath = (path: string) => {
    asked.push(path.split('/').at(-1));
    const answer = answers[asked.at(-1) as never] as string[] | Error;
    if (answer instanceof Error) return Promise.reject(answer);
    return Promise.resolve({ items: answer.map((value) => ({ value })) });
  };
  const reading = new MetricsApi({ getPath }, 'ns').external({ name });
  expect(await reading.then(String, String)).toContain(result);
  expect(asked).toEqual(Object.keys(answers));
});
