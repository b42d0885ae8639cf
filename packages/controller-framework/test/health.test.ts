import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { Brakes } from '../src/changes/brakes.js';
import { Connection } from '../src/client/connection.js';
import { loadKubeconfig } from '../src/client/kubeconfig.js';
import { Settings } from '../src/flags/settings.js';
import { type Controller, defineController, type Kind, reconcile } from '../src/index.js';
import { ConfigMap, Namespace, Secret, ServiceAccount } from '../src/kinds/index.js';
import { FeatureGates } from '../src/manager/gates.js';
import { type Checks, Health } from '../src/serving/health.js';
import { Manager } from '../src/manager/manager.js';
import { Logger } from '../src/support/logger.js';
import { quietInstruments } from '../src/testing/connect.js';
import {
  type ApiProxy,
  FakeClock,
  startApiProxy,
  borrowCluster,
  type TestCluster,
} from '../src/testing/index.js';

let cluster: TestCluster;
let proxy: ApiProxy;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});

/** Unlike in `runControllers`, the watches keep to the fake clock too. */
async function run(controller: Controller) {
  const clock = new FakeClock();
  const lines: string[] = [];
  const write = (line: string) => void lines.push(line);
  const log = new Logger({ program: 'test', format: 'text', verbosity: 0, clock, write });
  const instruments = { ...quietInstruments(), clock, log };
  const server = await loadKubeconfig(
    { flagName: 'kubeconfig', path: proxy.kubeconfigFor() },
    instruments,
  );
  const connection = new Connection(server, instruments);
  const manager = new Manager({
    connection,
    clock,
    metrics: instruments.metrics,
    settings: new Settings([], {}),
    gates: new FeatureGates({}),
    selected: ['*'],
    userAgent: 'test',
    rate: { perSecond: 0, burst: 0 },
    useServiceAccounts: false,
    lease: {},
    brakes: new Brakes(new Map(), connection.instruments),
  });
  await manager.add(controller, undefined);
  const stop = new AbortController();
  void manager.run(manager.controllers, { stopping: stop.signal, aborted: stop.signal }, false);
  onTestFinished(() => {
    stop.abort();
    manager.cache.stop();
    connection.close();
  });
  const health = new Health(manager.controllers);
  health.report(instruments);
  const failing = (checks: Checks) => [...checks].flatMap(([part, cause]) => (cause ? [part] : []));
  const unready = () => failing(health.readiness);
  return {
    lines,
    dead: () => failing(health.liveness),
    unready,
    unreadyAfter(ms: number) {
      clock.advance(ms);
      return unready();
    },
    metrics: () => instruments.metrics.render(),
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
  expect(health.unready()).toEqual([]);

  // A new list would otherwise mend it.
  const stopHanging = proxy.intercept(({ verb }) => (verb === 'list' ? 'hang' : undefined));
  await expect.poll(() => health.unreadyAfter(10_000)).toEqual(['watch-configmaps']);
  expect(health.dead()).toEqual([]);

  stopHanging();
  release();
  health.unreadyAfter(120_000);
  await expect.poll(health.unready).toEqual([]);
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
  expect(health.dead()).toEqual([]);
  await expect.poll(() => health.unreadyAfter(2000)).toContain('wedged');
  expect(health.dead()).toEqual(['wedged']);
});

it.each([
  [500, [Secret]],
  [429, [Secret]],
  [503, [ConfigMap, Secret, ServiceAccount, Namespace]],
])(
  'stays alive while it gets %i, and says so in readiness, metrics and few lines',
  async (status, read: Kind[]) => {
    const kinds = read.map(({ plural }) => plural);
    const health = await run(
      defineController({
        name: 'reader',
        setup({ cache }) {
          for (const kind of read) cache.metadataOf(kind);
          return [];
        },
      }),
    );
    await expect.poll(health.unready).toEqual([]);
    await expect.poll(() => health.lines.join()).toContain('Started controller');
    const endFault = proxy.intercept(() => ({ status }));
    onTestFinished(endFault);
    const parts = kinds.map((kind) => `watch-${kind}`);
    await expect
      .poll(() => {
        for (const kind of kinds) proxy.cutWatches(kind);
        return health.unreadyAfter(2000);
      })
      .toEqual(parts);

    const [requestsBefore, linesBefore] = [proxy.requests.length, health.lines.length];
    let passedMs = 0;
    await expect
      .poll(() => {
        health.unreadyAfter(5000);
        passedMs += 5000;
        expect(health.dead()).toEqual([]);
        return proxy.requests.length - requestsBefore;
      })
      .toBeGreaterThan(20 * kinds.length);
    const errors = health.lines.slice(linesBefore).filter((line) => /^E.*injected/i.test(line));
    expect(errors.length).toBeLessThanOrEqual(Math.ceil(passedMs / 60_000) + 1);
    expect(errors.join()).toMatch(/"Cannot watch; retrying".* repeats=\d+/);
    expect([health.dead(), health.unready()]).toEqual([[], parts]);
    const metrics = await health.metrics();
    expect(metrics).toContain('kubernetes_healthcheck{name="watch-secrets",type="readyz"} 0');
    expect(metrics).toContain('kubernetes_healthcheck{name="reader",type="livez"} 1');
    expect(metrics).toMatch(/cache_failing_seconds\{resource="secrets"\} \d{3}/);

    endFault();
    await expect.poll(() => health.unreadyAfter(500)).toEqual([]);
    health.unreadyAfter(5000);
    expect(health.lines.join('').match(/"(Not ready|Ready)"/g)).toEqual(['"Not ready"', '"Ready"']);
  },
);
