import { expect, it } from 'vitest';
import { route, type Sources } from './routes.js';

const liveness = new Map([['deployment-controller', undefined]]);
const readiness = new Map([...liveness, ['watch-pods', 'a secret cause']]);
const ask = (path: string) =>
  route(new URL(path, 'https://localhost'), {
    health: { liveness, readiness },
    manager: { failures: [{ key: 'a' }] },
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
