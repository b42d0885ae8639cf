import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { type Context, controlledBy, defineController, reconcile } from '../src/index.js';
import { ConfigMap, Secret } from '../src/kinds/index.js';
import {
  type ApiProxy,
  borrowCluster,
  runControllers,
  startApiProxy,
  type TestCluster,
} from '../src/testing/index.js';

let cluster: TestCluster;
let proxy: ApiProxy;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});

/** Runs `act` for one Secret, with the number of ConfigMaps that the cache says it owns. */
async function withOwner(
  act: (add: () => Promise<unknown>, owned: number, context: Context) => unknown,
) {
  const namespace = await cluster.createNamespace();
  await cluster.client.create(Secret, { metadata: { namespace, name: 'owner' } });
  const subject = defineController({
    name: 'subject',
    setup({ cache }) {
      const children = cache.metadataOf(ConfigMap, { namespace });
      return reconcile(cache.of(Secret, { namespace }))
        .owns(children)
        .with(async (owner, context) => {
          const metadata = { namespace, generateName: 'a', ownerReferences: [controlledBy(owner)] };
          const add = () => context.client.create(ConfigMap, { metadata });
          await act(add, children.ownedBy(owner).length, context);
        });
    },
  });
  const running = runControllers(cluster, [subject], {
    args: [`--kubeconfig=${proxy.kubeconfigFor()}`],
  });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  return () => cluster.client.list(ConfigMap, { namespace });
}

it.each([
  ['fails at the first refusal', (writes: Promise<unknown>[]) => Promise.all(writes)],
  ['waits for none of them', (writes: Promise<unknown>[]) => void Promise.allSettled(writes)],
])('a key waits for its writes, although its reconcile %s', async (_, end) => {
  let creates = 0;
  onTestFinished(
    proxy.intercept(({ verb, resource }) => {
      if (verb !== 'create' || resource !== 'configmaps') return undefined;
      return ++creates === 1 ? { status: 403 } : sleep(creates * 30, undefined);
    }),
  );
  let seen = 0;
  const children = await withOwner((add, owned) => {
    seen = owned;
    return end(Array.from({ length: 10 - owned }, add));
  });
  await expect.poll(() => seen).toBeGreaterThanOrEqual(10);
  expect([creates, (await children()).length]).toEqual([11, 10]);
});

it('a reconcile that has ended can start no change', async () => {
  let kept: { add: () => Promise<unknown>; context: Context } | undefined;
  const children = await withOwner((add, _owned, context) => (kept = { add, context }));
  await expect.poll(() => kept).toBeDefined();
  await expect(kept!.add()).rejects.toThrow('the reconcile has ended');
  const change = { action: 'create', resource: 'disk', name: 'a' } as const;
  const perform = vi.fn();
  await expect(kept!.context.client.change(change, perform)).rejects.toThrow('has ended');
  expect(perform).not.toHaveBeenCalled();
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- it is released
  expect(() => kept!.context.announce(change)).toThrow('the reconcile has ended');
  expect(await children()).toEqual([]);
});
