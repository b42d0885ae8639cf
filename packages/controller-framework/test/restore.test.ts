import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { type Context, defineController, reconcile, requeueAfter } from '../src/index.js';
import { ConfigMap, Lease } from '../src/kinds/index.js';
import {
  type OwnCluster,
  runControllers,
  startApiProxy,
  startCluster,
} from '../src/testing/index.js';
import { startLaggingEtcd } from './lagging-etcd.js';

// A standby lists a few objects again in any case.
const COUNT = 105;
const namespace = 'default';

let cluster: OwnCluster;
let restore: Awaited<ReturnType<OwnCluster['backUp']>>;

const add = (name: string) => cluster.client.create(ConfigMap, { metadata: { namespace, name } });
const lease = { namespace: 'kube-system', name: 'test' };
const freeLease = () =>
  cluster.kubectl(
    ...['patch', 'lease', 'test', '-n', 'kube-system'],
    '--patch={"spec":{"holderIdentity":""}}',
  );

beforeAll(async () => {
  cluster = await startCluster();
  await Promise.all(Array.from({ length: COUNT }, (_, number) => add(`old-${number}`)));
  const spec = { holderIdentity: 'another', leaseDurationSeconds: 3600 };
  await cluster.client.create(Lease, { metadata: lease, spec });
  restore = await cluster.backUp();
  return () => cluster.stop();
});

async function addFuture() {
  for (let number = 0; number < 20; number++) await add(`future-${number}`);
}

/** Runs `act` over and over, with all that is in its store. */
async function replica(act: (maps: ConfigMap[], context: Context) => unknown, ...args: string[]) {
  let size = () => 0;
  const subject = defineController({
    name: 'subject',
    setup({ cache }) {
      const store = cache.of(ConfigMap, { namespace });
      size = () => store.size;
      return reconcile(store).with(async ({ metadata }, context) => {
        if (metadata.name !== 'old-1') return undefined;
        await act(store.list(), context);
        return requeueAfter(20);
      });
    },
  });
  const running = runControllers(cluster, [subject], { args });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  await expect.poll(() => running.output()).toMatch(/Standing by|Started controller/);
  return { output: () => running.output(), size: () => size() };
}

it('a new leader does not act on the cache of an API server that lags', async () => {
  const etcd = await startLaggingEtcd(cluster);
  const second = await cluster.addApiServer(etcd.url);
  onTestFinished(() => second.stop());
  const kubeconfig = cluster.kubeconfigFor('admin', second.url);
  let first: ConfigMap[] | undefined;
  await replica((maps) => (first ??= maps), `--kubeconfig=${kubeconfig}`, '--leader-elect');
  onTestFinished(etcd.lag());
  await cluster.kubectl('label', 'configmap', 'old-7', 'by=the-last-leader');
  await freeLease();
  await expect.poll(() => first).toBeDefined();
  expect(first?.filter(({ metadata }) => metadata.labels)).toHaveLength(1);
});

it("creates no more while etcd is behind the API server's cache", async () => {
  await addFuture();
  let [isRestored, creates] = [false, 0];
  const { output } = await replica(async (maps, { client }) => {
    if (!isRestored || maps.some(({ metadata }) => metadata.generateName)) return;
    await client.create(ConfigMap, { metadata: { namespace, generateName: 'child-' } });
    creates++;
  });
  await restore({ keepApiServer: true });
  isRestored = true;
  await expect.poll(output).toContain('restart the API server');
  await cluster.restartApiServer();
  expect(creates).toBe(1);
  await restore();
  isRestored = false;
});

it.each([
  ['as it was', 0],
  ['bumped', 500],
])(
  'nothing from the lost future is acted on after a restore, with the revision %s',
  async (_, bumpBy) => {
    await addFuture();
    const proxy = await startApiProxy(cluster);
    let isRestored = false;
    const observer = async (...args: string[]) => {
      const sizes = new Set<number>();
      await replica((maps) => isRestored && sizes.add(maps.length), ...args);
      return sizes;
    };
    const seen = [
      await observer(),
      await observer('--leader-elect'),
      // This one never sees a connection fail.
      await observer(`--kubeconfig=${proxy.kubeconfigFor()}`),
    ];
    const written: number[] = [];
    await replica(async (maps, { client }) => {
      await expect.poll(() => isRestored).toBe(true);
      await client.create(ConfigMap, { metadata: { namespace: 'kube-public', generateName: 'a' } });
      written.push(maps.length);
    });

    await restore({ bumpBy });
    isRestored = true;
    await freeLease();
    await expect.poll(() => [...seen.map(({ size }) => size), written.length]).not.toContain(0);
    expect([...seen.flatMap((sizes) => [...sizes]), written[0]]).toEqual(Array(4).fill(COUNT));
    await cluster.kubectl(
      ...['patch', 'lease', 'test', '-n', 'kube-system'],
      '--patch={"spec":{"holderIdentity":"another"}}',
    );
  },
);
