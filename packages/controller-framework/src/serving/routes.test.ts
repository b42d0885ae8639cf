import { expect, it } from 'vitest';
import { route, type Sources } from './routes.js';

const liveness = new Map([['deployment-controller', undefined]]);
const readiness = new Map([...liveness, ['watch-pods', 'a secret cause']]);
const ask = (path: string, method = 'GET', body = '', levels: number[] = []) =>
  route({ url: new URL(path, 'https://localhost'), method, body }, {
    log: { setVerbosity: (level: number) => levels.push(level), info: () => undefined },
    current: () => ({
      health: { liveness, readiness },
      manager: { failures: [{ key: 'a' }], waiting: [] },
      seats: [],
    }),
    metrics: {
      contentType: 'text/plain',
      render: (hidden: string[]) => `all but ${hidden.join()}`,
    },
    hiddenMetrics: ['a'],
    settings: { asTyped: () => ({ v: '2' }) },
    component: 'kube-controller-manager',
  } as unknown as Sources);

it('fails readiness, naming the stalled part but not the cause', async () => {
  expect(await ask('/readyz')).toEqual({
    status: 500,
    body: '[+]deployment-controller ok\n[-]watch-pods failed: it makes no progress\nreadyz check failed\n',
  });
});

it.each(['/healthz', '/livez', '/readyz?exclude=watch-pods'])(
  'passes %s meanwhile',
  async (path) => {
    expect(await ask(path)).toEqual({ status: 200, body: 'ok' });
  },
);

it.each([
  ['/livez?verbose', { status: 200, body: '[+]deployment-controller ok\nlivez check passed\n' }],
  ['/metrics', { status: 200, body: 'all but a', contentType: 'text/plain' }],
  ['/other', { status: 404, body: 'not found' }],
  ['/flagz', { status: 404, body: 'not found' }],
])('answers %s', async (path, reply) => {
  expect(await ask(path)).toEqual(reply);
});

it.each([
  ['/configz', { 'kubecontrollermanager.config.k8s.io': { v: '2' } }],
  ['/debug/reconciles', [{ key: 'a' }]],
])('answers %s in JSON', async (path, value) => {
  const { status, contentType, body } = await ask(path);
  expect([status, contentType, JSON.parse(body)]).toEqual([200, 'application/json', value]);
});

it.each([
  ['PUT', '4', 200, [4]],
  ['PUT', ' 10\r\n', 200, [10]],
  ['PUT', '0', 200, [0]],
  ...['', 'loud', '-1', '2.5', '0x2', '2 3', '1'.repeat(10)].map(
    (body): [string, string, number, number[]] => ['PUT', body, 400, []],
  ),
  ['GET', '4', 406, []],
  ['POST', '4', 406, []],
])('answers %s /debug/flags/v with the body %j', async (method, body, status, expected) => {
  const levels: number[] = [];
  expect(await ask('/debug/flags/v', method, body, levels)).toMatchObject({ status });
  expect(levels).toEqual(expected);
});
