import { expect, it } from 'vitest';
import { route, type Sources } from './routes.js';

const problems = new Map([
  ['deployment-controller', undefined],
  ['watch-pods', 'a secret cause'],
]);
const ask = (path: string) =>
  route(new URL(path, 'https://localhost'), { manager: { problems } } as unknown as Sources);

it('fails the health check, naming the stalled part but not the cause', async () => {
  expect(await ask('/healthz')).toEqual({
    status: 500,
    body: '[+]deployment-controller ok\n[-]watch-pods failed: it makes no progress\nhealthz check failed\n',
  });
  expect(await ask('/healthz?exclude=watch-pods')).toEqual({ status: 200, body: 'ok' });
});
