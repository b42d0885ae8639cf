import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  claimChildren,
  controlledBy,
  defineController,
  generationChanged,
  reconcile,
  ReconcileError,
  requeueAfter,
  type Setup,
  type SetupResult,
  type Store,
} from '../src/index.js';
import { ConfigMap, Event, Secret } from '../src/kinds/index.js';
import {
  type ApiProxy,
  FakeClock,
  type Fault,
  runControllers,
  startApiProxy,
  borrowCluster,
  type TestCluster,
} from '../src/testing/index.js';
import { installWidgets, Widget } from './widgets.js';

let cluster: TestCluster;
let proxy: ApiProxy;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  await installWidgets(cluster);
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
  proxy.requests.length = 0;
});

async function run(setup: (setup: Setup) => SetupResult, clock?: FakeClock) {
  const running = runControllers(cluster, [defineController({ name: 'subject', setup })], {
    args: [`--kubeconfig=${proxy.kubeconfigFor()}`],
    clock,
  });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  await expect.poll(() => running.output()).toContain('Started controller');
  return running;
}

const addWidget = (name: string, size = 1) =>
  cluster.client.create(Widget, { metadata: { namespace, name }, spec: { size } });
const addMap = (name: string, metadata = {}) =>
  cluster.client.create(ConfigMap, {
    metadata: { namespace, name, ...metadata },
    data: { a: 'b' },
  });
const maps = () => cluster.client.list(ConfigMap, { namespace });
const sent = (verb: string, resource: string) =>
  proxy.requests.filter((request) => request.verb === verb && request.resource === resource);

/** Keeps as many ConfigMaps as each Widget's size, judging by its cache alone. */
function scaler({ cache }: Setup) {
  const children = cache.metadataOf(ConfigMap, { namespace });
  return reconcile(cache.of(Widget, { namespace }))
    .owns(children)
    .with(async (widget, { client }) => {
      const owned = children.ownedBy(widget);
      const size = Number(widget.spec?.size);
      for (const surplus of owned.slice(size)) await client.delete(ConfigMap, surplus);
      for (let count = owned.length; count < size; count++) {
        await client.create(ConfigMap, {
          metadata: { namespace, generateName: 'child-', ownerReferences: [controlledBy(widget)] },
        });
      }
    });
}

describe('a watch', () => {
  async function mirror() {
    let store!: Store<ConfigMap>;
    const changes: string[] = [];
    const running = await run(({ cache }) => {
      store = cache.of(ConfigMap, { namespace });
      store.subscribe((before, after) =>
        changes.push(`${before?.metadata.name ?? ''}>${after?.metadata.name ?? ''}`),
      );
      return reconcile(store).with(() => undefined);
    });
    await expect.poll(() => sent('watch', 'configmaps').length).toBe(1);
    return { store, changes, running };
  }

  it.each<Fault>([{ status: 429 }, { status: 500 }])(
    'goes on from where it was after %j',
    async (fault) => {
      const { store } = await mirror();
      const faults = [fault, fault];
      onTestFinished(
        proxy.intercept(({ verb }) => (verb === 'watch' ? faults.shift() : undefined)),
      );
      proxy.cutWatches();
      await addMap('later');
      await expect.poll(() => faults).toEqual([]);
      await expect.poll(() => store.keys()).toEqual([`${namespace}/later`]);
      expect(sent('list', 'configmaps').map(({ url }) => url.search)).toEqual([
        '?limit=500',
        '?limit=1',
      ]);
    },
  );

  it.each<Fault>([
    { status: 410 },
    { status: 405 },
    'drop',
    { json: 'not a frame' },
    { json: { type: 'ERROR', object: { code: 410 } } },
  ])('lists again after %j, and reports just what it missed', async (fault) => {
    const [, gone, replaced] = [
      await addMap('kept'),
      await addMap('gone'),
      await addMap('replaced'),
    ];
    const { changes } = await mirror();
    const release = proxy.holdWatches('configmaps');
    for (const map of [gone, replaced]) await cluster.client.delete(ConfigMap, map);
    await addMap('replaced');
    changes.length = 0;
    const faults = [fault];
    onTestFinished(proxy.intercept(({ verb }) => (verb === 'watch' ? faults.shift() : undefined)));
    onTestFinished(release);
    proxy.cutWatches();
    await expect.poll(() => changes).toEqual(['gone>', 'replaced>', '>replaced']);
  });

  it('survives a restart of the API server, and says that it retries', async () => {
    const { store, running } = await mirror();
    await cluster.restartApiServer(() =>
      expect.poll(() => running.output()).toContain('Cannot watch; retrying'),
    );
    await addMap('after');
    await expect.poll(() => store.size).toBe(1);
  });

  it('is shared, keeps only projections, and asks only for metadata where that is enough', async () => {
    await addMap('one');
    await cluster.client.create(Secret, {
      metadata: { namespace, name: 'one' },
      stringData: { a: 'b' },
    });
    let stores: Store<ConfigMap>[] = [];
    await run(({ cache }) => {
      const projected = cache.of(ConfigMap, {
        namespace,
        project: ({ data }) => ({ keys: Object.keys(data ?? {}) }),
      });
      stores = [
        cache.of(ConfigMap, { namespace }),
        projected,
        cache.metadataOf(ConfigMap, { namespace }),
        cache.metadataOf(Secret, { namespace }),
      ];
      return reconcile(projected).with(async (map, { client }) => {
        // @ts-expect-error -- a projection would erase what it left out
        if (map.keys.length === 0) await client.update(ConfigMap, map);
      });
    });
    const extras = stores.map((store) =>
      Object.keys(store.list()[0]!).filter(
        (key) => !['apiVersion', 'kind', 'metadata'].includes(key),
      ),
    );
    expect(extras).toEqual([['data'], ['keys'], ['keys'], []]);
    expect(sent('list', 'configmaps')).toHaveLength(1);
  });
});

describe('a key whose writes the cache has not shown', () => {
  it('does not run again, however long that takes, while other keys do', async () => {
    const clock = new FakeClock();
    await run(scaler, clock);
    const release = proxy.holdWatches('configmaps');
    const widget = await addWidget('first', 3);
    await expect.poll(maps).toHaveLength(3);
    clock.advance(6 * 60_000);
    await cluster.client.patch(Widget, widget, { spec: { size: 4 } });
    await addWidget('second', 1);
    await expect.poll(() => sent('create', 'configmaps').at(-1)?.body).toContain('"second"');
    expect(sent('create', 'configmaps')).toHaveLength(4);

    release();
    await expect.poll(maps).toHaveLength(5);
    await sleep(200);
    expect(sent('create', 'configmaps')).toHaveLength(5);
  });

  it('waits also for a delete whose reply was lost', async () => {
    await run(scaler);
    const widget = await addWidget('shrinking', 2);
    await expect.poll(maps).toHaveLength(2);
    await cluster.client.patch(Widget, widget, { spec: { size: 3 } });
    await expect.poll(maps).toHaveLength(3);
    await sleep(200);
    const release = proxy.holdWatches('configmaps');
    onTestFinished(proxy.intercept(({ verb }) => (verb === 'delete' ? 'lose-reply' : undefined)));
    await cluster.client.patch(Widget, widget, { spec: { size: 2 } });
    await expect.poll(maps).toHaveLength(2);
    await sleep(500);
    release();
    await sleep(200);
    expect(sent('delete', 'configmaps')).toHaveLength(1);
  });
});

it('saves a finalizer before the first reconcile, and drops it only after a clean-up works', async () => {
  const steps: string[] = [];
  await run(({ cache }) =>
    reconcile(cache.of(Widget, { namespace }))
      .when(generationChanged)
      .finalizer('example.com/clean', (_widget, { failures }) => {
        steps.push('clean');
        if (steps.length === 2) throw new Error('not yet');
        return failures > 0 ? requeueAfter(1) : undefined;
      })
      .with(({ metadata }) => void steps.push(`run ${String(metadata.finalizers)}`)),
  );
  const widget = await cluster.client.create(Widget, {
    metadata: { namespace, name: 'held', finalizers: ['example.com/other'] },
  });
  await expect.poll(() => steps).toHaveLength(1);
  await cluster.client.delete(Widget, widget);
  await expect
    .poll(async () => (await cluster.client.get(Widget, widget.metadata))?.metadata.finalizers)
    .toEqual(['example.com/other']);
  expect(steps).toEqual(['run example.com/other,example.com/clean', 'clean', 'clean', 'clean']);
});

describe('claiming children', () => {
  const labels = { app: 'web' };
  const claimer = ({ cache }: Setup) => {
    const children = cache.metadataOf(ConfigMap, { namespace });
    return reconcile(cache.of(Widget, { namespace }))
      .watches(children, () => `${namespace}/owner`)
      .with(async (owner, { client }) => {
        await claimChildren(client, {
          owner,
          ownerKind: Widget,
          children,
          selector: { matchLabels: labels },
        });
      });
  };
  const owners = async () =>
    (await maps()).map(
      ({ metadata }) => `${metadata.name}:${metadata.ownerReferences?.[0]?.name ?? ''}`,
    );

  it("adopts orphans, releases strays, and leaves another's alone", async () => {
    const owner = await addWidget('owner');
    await addMap('orphan', { labels });
    await addMap('stray', { ownerReferences: [controlledBy(owner)] });
    await addMap('theirs', { labels, ownerReferences: [controlledBy(await addMap('zed'))] });
    await run(claimer);
    await expect.poll(owners).toEqual(['orphan:owner', 'stray:', 'theirs:zed', 'zed:']);
  });

  it('adopts nothing for an owner that only the cache still has', async () => {
    const owner = await addWidget('owner');
    const running = await run(claimer);
    onTestFinished(proxy.holdWatches('widgets'));
    await cluster.client.delete(Widget, owner);
    await addMap('orphan', { labels });
    await expect.poll(() => running.output()).toContain('adopts nothing');
    expect(await owners()).toEqual(['orphan:']);
  });
});

it('fails one object alone, with one counted event, and a log line that names the controller', async () => {
  const done: string[] = [];
  const running = await run(({ cache }) =>
    reconcile(cache.of(Widget, { namespace }))
      .workers(1)
      .with(({ metadata }, { failures }) => {
        if (metadata.name === 'bad')
          throw new ReconcileError('TooBig', 'make it smaller', { terminal: failures === 2 });
        done.push(metadata.name);
      }),
  );
  await addWidget('bad');
  await addWidget('good');
  const event = {
    type: 'Warning',
    reason: 'TooBig',
    message: 'make it smaller',
    count: 3,
    source: { component: 'subject' },
  };
  await expect.poll(() => cluster.client.list(Event, { namespace })).toMatchObject([event]);
  expect(done).toEqual(['good']);
  expect(running.output()).toMatch(
    /^E\d{4} .* "Reconcile failed" controller="subject" err="make it smaller" key=".*\/bad"/m,
  );
});

it('aborts a reconcile at its timeout, and tries again', async () => {
  const clock = new FakeClock();
  const signals: AbortSignal[] = [];
  await addWidget('slow');
  await run(
    ({ cache }) =>
      reconcile(cache.of(Widget, { namespace }))
        .timeout(60_000)
        .with(async (_widget, { signal }) => {
          if (signals.push(signal) === 1) await clock.sleep(3_600_000, signal);
        }),
    clock,
  );
  await expect.poll(() => signals).toHaveLength(1);
  clock.advance(60_000);
  await expect.poll(() => signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});
