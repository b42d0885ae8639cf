import { describe, expect, it, vi } from 'vitest';
import {
  defineController,
  generationChanged,
  labelsChanged,
  type Outcome,
  reconcile,
  ReconcileError,
  requeueAfter,
  type Setup,
  type SetupResult,
} from '../src/index.js';
import { ConfigMap, Secret } from '../src/kinds/index.js';
import { FakeClock, runControllers, waitFor } from '../src/testing/index.js';
import { useWidgets } from './operating.js';
import { Widget } from './widgets.js';

const w = useWidgets();
const widgetsIn = ({ cache }: Setup) => cache.of(Widget, { namespace: w.namespace });
const frozen = () => new FakeClock(Date.now());
const remove = async () => w.cluster.client.delete(Widget, (await w.widget())!);

describe('finalizers', () => {
  it('go after a clean-up that returns any value, the last first', async () => {
    const cleaned: string[] = [];
    await w.add();
    await w.run((setup) =>
      reconcile(widgetsIn(setup))
        .finalizer('example.com/a', () => cleaned.push('a'))
        .finalizer('example.com/b', () => ({ deleted: cleaned.push('b') }))
        .with(() => undefined),
    );
    await expect
      .poll(async () => (await w.widget())?.metadata.finalizers)
      .toEqual(['example.com/a', 'example.com/b']);
    await remove();
    await expect.poll(w.widget).toBeUndefined();
    expect(cleaned).toEqual(['b', 'a']);
  });

  it('hold for withKey, which still runs for the object that is gone', async () => {
    const calls: string[] = [];
    await w.add();
    await w.run((setup) => {
      const widgets = widgetsIn(setup);
      return reconcile(widgets)
        .finalizer('example.com/a', () => calls.push('clean-up'))
        .withKey((key) => void calls.push(widgets.get(key) ? 'there' : 'gone'));
    });
    await expect.poll(() => calls).toContain('there');
    await remove();
    await expect.poll(() => [...new Set(calls)]).toEqual(['there', 'clean-up', 'gone']);
  });
});

it.each<[string, unknown, string]>([
  ['requeueAfter(NaN)', requeueAfter(NaN), 'requeueAfter needs a number'],
  ['requeueAfter(undefined)', requeueAfter(undefined as never), 'requeueAfter needs a number'],
  ['requeueAfter(Infinity)', requeueAfter(Infinity), '"Reconciled"'],
  ['some other value', { id: 7 }, '"Reconciled"'],
])('does not spin after %s', async (_, returned, line) => {
  await w.add();
  const { runs, caughtUp, clock, output } = await w.run(
    (setup) => reconcile(widgetsIn(setup)).with(() => returned as Outcome),
    frozen(),
  );
  await caughtUp();
  clock.advance(1);
  await caughtUp();
  expect(runs()).toBe(1);
  expect(output()).toContain(line);
});

it('ignores an update that any of several filters ignores', async () => {
  await w.add();
  const { runs, caughtUp } = await w.run((setup) =>
    reconcile(widgetsIn(setup))
      .when(generationChanged)
      .when(labelsChanged)
      .with(() => undefined),
  );
  await caughtUp();
  await w.edit({ metadata: { labels: { a: '1' } } });
  await w.edit({ spec: { size: 2 } });
  await caughtUp();
  expect(runs()).toBe(1);
  await w.edit({ metadata: { labels: { a: '2' } }, spec: { size: 3 } });
  await expect.poll(runs).toBe(2);
});

describe('a reconcile that writes a new status each time', () => {
  const counting = (end: () => Outcome) => (setup: Setup) =>
    reconcile(widgetsIn(setup)).with(async (widget, { client }) => {
      if (widget.spec?.isMarker) return undefined;
      await client.updateStatus(Widget, widget, { size: Number(widget.status?.size ?? 0) + 1 });
      return end();
    });
  const fail = (options: object) => () => {
    throw new ReconcileError('Down', 'the outside is down', options);
  };

  it.each([{ retryAfterMs: 60_000 }, { terminal: true }])(
    'keeps to the back-off of %j, until someone else writes',
    async (options) => {
      await w.add();
      const { runs, caughtUp } = await w.run(counting(fail(options)), frozen());
      await expect.poll(runs).toBe(1);
      for (let turn = 0; turn < 2; turn++) await caughtUp();
      expect(runs()).toBe(1);
      await w.edit({ metadata: { annotations: { retry: 'now' } } });
      await expect.poll(runs).toBe(2);
    },
  );

  it('slows down to the delay that it asks for', async () => {
    await w.add();
    const { runs, caughtUp, clock } = await w.run(
      counting(() => requeueAfter(3000)),
      frozen(),
    );
    await expect.poll(runs).toBe(3);
    for (const pauseMs of [1000, 2000, 3000, 3000]) {
      await caughtUp();
      const before = runs();
      clock.advance(pauseMs - 1);
      await caughtUp();
      expect(runs()).toBe(before);
      clock.advance(1);
      await expect.poll(runs).toBe(before + 1);
    }
  });

  it("runs again at once for another's write during its run, though it failed", async () => {
    await w.add();
    let isFirst = true;
    const { runs } = await w.run(
      (setup) =>
        reconcile(widgetsIn(setup)).with(async (widget, { client }) => {
          if (isFirst) await w.edit({ metadata: { annotations: { by: 'another' } } });
          isFirst = false;
          await client.patch(Widget, widget, { status: { size: 1 } }, { subresource: 'status' });
          fail({ terminal: true })();
        }),
      frozen(),
    );
    await expect.poll(runs).toBe(2);
  });
});

it('refuses a store that a reconcile is the first to ask for, and gives one that setup asked for', async () => {
  await w.add();
  await w.cluster.client.create(ConfigMap, { metadata: { namespace: w.namespace, name: 'a' } });
  const sizes: number[] = [];
  const { output } = await w.run((setup) => {
    const selection = { namespace: w.namespace };
    setup.cache.of(ConfigMap, selection);
    return reconcile(widgetsIn(setup)).with(() => {
      sizes.push(setup.cache.of(ConfigMap, selection).size);
      sizes.push(setup.cache.of(Secret, selection).size);
    });
  }, frozen());
  await expect.poll(output).toContain('ask for the store of secrets in setup');
  expect(sizes).toEqual([1]);
});

it('runs an object when one that it references changes', async () => {
  const { namespace, cluster } = w;
  await w.add({ secret: 'named' });
  const { runs, caughtUp } = await w.run((setup) =>
    reconcile(widgetsIn(setup))
      .references(setup.cache.metadataOf(Secret), ({ spec }) => spec?.secret as string | undefined)
      .with(() => undefined),
  );
  await cluster.client.create(Secret, {
    metadata: { namespace: await cluster.createNamespace(), name: 'named' },
  });
  await cluster.client.create(Secret, { metadata: { namespace, name: 'other' } });
  await caughtUp();
  expect(runs()).toBe(1);
  const secret = await cluster.client.create(Secret, { metadata: { namespace, name: 'named' } });
  await expect.poll(runs).toBe(2);
  await cluster.client.delete(Secret, secret);
  await expect.poll(runs).toBe(3);
});

it.each<[string, (setup: Setup) => unknown, string]>([
  ['throws', () => JSON.parse('{') as unknown, 'JSON'],
  ['returns a loop without its end', (setup) => reconcile(widgetsIn(setup)), 'must return loops'],
  [
    'adds to a loop after its end',
    (setup) => {
      const builder = reconcile(widgetsIn(setup));
      const loop = builder.with(() => undefined);
      builder.workers(1);
      return loop;
    },
    'must be the last call',
  ],
  [
    'has two loops that would prune for each other',
    (setup) => [1, 2].map(() => reconcile(widgetsIn(setup)).children([Secret], () => [])),
    'prune',
  ],
])('fails a test at once, with the cause, if setup %s', async (_, setup, cause) => {
  const printed = vi.spyOn(console, 'error').mockReturnValue();
  const running = runControllers(w.cluster, [
    defineController({ name: 'broken', setup: (given) => setup(given) as SetupResult }),
  ]);
  await expect(
    waitFor('a start', () => running.output().includes('Started controller')),
  ).rejects.toThrow(cause);
  expect(printed).toHaveBeenCalledOnce();
  printed.mockRestore();
});
