import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { Connection } from '../src/client/connection.js';
import { loadKubeconfig } from '../src/client/kubeconfig.js';
import { Settings } from '../src/flags/settings.js';
import { type Controller, defineController, reconcile } from '../src/index.js';
import { ConfigMap, Namespace } from '../src/kinds/index.js';
import { FeatureGates } from '../src/manager/gates.js';
import { Manager } from '../src/manager/manager.js';
import { quietInstruments } from '../src/testing/connect.js';
import {
  type ApiProxy,
  FakeClock,
  startApiProxy,
  startCluster,
  type TestCluster,
} from '../src/testing/index.js';

let cluster: TestCluster;
let proxy: ApiProxy;

beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});

/** Unlike in `runControllers`, the watches keep to the fake clock too. */
async function run(controller: Controller) {
  const clock = new FakeClock();
  const instruments = { ...quietInstruments(), clock };
  const server = await loadKubeconfig(
    { flagName: 'kubeconfig', path: proxy.kubeconfigFor() },
    clock,
  );
  const connection = new Connection(server, instruments);
  const manager = new Manager({
    connection,
    clock,
    settings: new Settings([], {}),
    gates: new FeatureGates({}),
    selected: ['*'],
    userAgent: 'test',
    rate: { perSecond: 0, burst: 0 },
    useServiceAccounts: false,
  });
  await manager.add(controller, undefined);
  const stop = new AbortController();
  void manager.run(manager.controllers, { stopping: stop.signal, aborted: stop.signal }, false);
  onTestFinished(() => {
    stop.abort();
    manager.cache.stop();
    connection.close();
  });
  const unhealthy = () => [...manager.problems].flatMap(([part, cause]) => (cause ? [part] : []));
  return {
    unhealthy,
    unhealthyAfter(ms: number) {
      clock.advance(ms);
      return unhealthy();
    },
    async lagSeconds() {
      const text = await instruments.metrics.render();
      return Number(/cache_lag_seconds\{resource="configmaps"\} (\S+)/.exec(text)?.[1]);
    },
  };
}

it('shows the lag of a watch that has stalled, then names it, until it recovers', async () => {
  const namespace = await cluster.createNamespace();
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'echo' } });
  const release = proxy.holdWatches('configmaps');
  const health = await run(
    defineController({
      name: 'echo',
      setup: ({ cache }) =>
        reconcile(cache.of(ConfigMap, { namespace })).with(async (map, { client }) => {
          if (!map.data) await client.patch(ConfigMap, map, { data: { seen: 'yes' } });
        }),
    }),
  );
  await expect.poll(() => health.lagSeconds()).toBeGreaterThan(0);
  expect(health.unhealthy()).toEqual([]);

  // A new list would otherwise mend it.
  const stopHanging = proxy.intercept(({ verb }) => (verb === 'list' ? 'hang' : undefined));
  await expect.poll(() => health.unhealthyAfter(10_000)).toEqual(['watch-configmaps']);

  stopHanging();
  release();
  health.unhealthyAfter(120_000);
  await expect.poll(health.unhealthy).toEqual([]);
  expect(await health.lagSeconds()).toBe(0);
});

it('names a controller whose reconcile ignores its timeout', async () => {
  const health = await run(
    defineController({
      name: 'wedged',
      setup: ({ cache }) =>
        reconcile(cache.of(Namespace))
          .timeout(1000)
          .with(() => new Promise<void>(() => undefined)),
    }),
  );
  expect(health.unhealthy()).toEqual([]);
  await expect.poll(() => health.unhealthyAfter(2000)).toContain('wedged');
});
