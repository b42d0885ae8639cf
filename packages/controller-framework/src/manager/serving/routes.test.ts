import { expect, it } from 'vitest';
import { route, type Sources } from './routes.js';

const liveness = new Map([['deployment-controller', undefined]]);
const readiness = new Map([...liveness, ['watch-pods', 'a secret cause']]);
const ask = (path: string) =>
  route(new URL(path, 'https://localhost'), {
    health: { liveness, readiness },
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
