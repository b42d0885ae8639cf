import { beforeAll, expect, it } from 'vitest';
import { defineController, reconcile, waitsFor } from '../src/index.js';
import { ConfigMap } from '../src/kinds/index.js';
import {
  borrowCluster,
  FakeClock,
  runControllers,
  type TestCluster,
} from '../src/testing/index.js';
import { openRoutes } from './routes.js';

let cluster: TestCluster;

beforeAll(async () => {
  cluster = await borrowCluster();
  return () => cluster.stop();
});

async function startReplica(namespace: string, line: string) {
  const controller = defineController({
    name: 'waiter',
    setup: ({ cache }) =>
      reconcile(cache.of(ConfigMap, { namespace })).with((map, context) => {
        const { since, reason } = map.data ?? {};
        if (reason)
          waitsFor(context, {
            reason,
            message: 'it has no data',
            objects: [map],
            since: since ? Date.parse(since) : undefined,
          });
      }),
  });
  const [routes, clock] = [await openRoutes(), new FakeClock()];
  const running = runControllers(cluster, [controller], {
    clock,
    args: [
      ...routes.args,
      '--leader-elect',
      `--leader-elect-resource-namespace=${namespace}`,
      '-v=4',
    ],
  });
  await expect.poll(() => running.output()).toContain(line);
  const page = async () => JSON.parse(await routes.get('/debug/reconciles')) as object[];
  return { running, clock, page };
}

it('says on a standby that it is one, and who leads', async () => {
  const namespace = await cluster.createNamespace();
  const leader = await startReplica(namespace, 'Started controller');
  const standby = await startReplica(namespace, 'Standing by');
  const identity = /"Became the leader".* identity="([^"]+)"/.exec(leader.running.output())![1];
  expect(await leader.page()).toEqual([]);
  expect(await standby.page()).toMatchObject([{ standby: true, leader: identity }]);
  await leader.running.stop();
  await expect.poll(standby.page).toEqual([]);
  await standby.running.stop();
});

it('lists a key that has waited a minute for one reason, until it waits no more', async () => {
  const namespace = await cluster.createNamespace();
  const { client } = cluster;
  const map = await client.create(ConfigMap, {
    metadata: { namespace, name: 'a' },
    data: { reason: 'Empty' },
  });
  const { running, clock, page } = await startReplica(namespace, '"Reconciled"');
  const edit = async (data: Record<string, string | null>) => {
    const runs = () => running.output().split('"Reconciled"').length;
    const before = runs();
    await client.patch(ConfigMap, map, { data });
    await expect.poll(runs).toBeGreaterThan(before);
    return page();
  };
  expect(await page()).toEqual([]);
  clock.advance(60_000);
  expect(await edit({ other: '1' })).toMatchObject([
    {
      controller: 'waiter',
      key: `${namespace}/a`,
      waiting: true,
      reason: 'Empty',
      error: 'it has no data',
      objects: [`ConfigMap ${namespace}/a`],
    },
  ]);
  expect(await edit({ reason: 'Another' })).toEqual([]);
  expect(await edit({ since: '2020-01-01T00:00:00Z' })).toMatchObject([{ reason: 'Another' }]);
  expect(await edit({ reason: null })).toEqual([]);
  await running.stop();
});
