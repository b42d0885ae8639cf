import { once } from 'node:events';
import { type AddressInfo, connect as connectTcp, createServer, type Socket } from 'node:net';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import {
  defineController,
  reconcile,
  requeueAfter,
  type Setup,
  type SetupResult,
  type Store,
} from '../src/index.js';
import { ConfigMap, Lease } from '../src/kinds/index.js';
import { type OwnCluster, runControllers, startCluster } from '../src/testing/index.js';

let cluster: OwnCluster;

beforeAll(async () => {
  cluster = await startCluster();
  return () => cluster.stop();
});

function run(setup: (setup: Setup) => SetupResult, args: string[] = []) {
  const running = runControllers(cluster, [defineController({ name: 'subject', setup })], { args });
  onTestFinished(async () => expect(await running.stop()).toBe(0));
  return running;
}

const idle = ({ cache }: Setup) =>
  reconcile(cache.of(ConfigMap, { namespace: 'default' })).with(() => undefined);

it('acts on nothing from the lost future after a restore of etcd, as leader or as standby', async () => {
  const namespace = await cluster.createNamespace();
  const add = (name: string) => cluster.client.create(ConfigMap, { metadata: { namespace, name } });
  // A standby lists a few objects again in any case.
  const [first] = await Promise.all(
    Array.from({ length: 105 }, (_, number) => add(`old-${number}`)),
  );
  const lease = await cluster.client.create(Lease, {
    metadata: { namespace: 'kube-system', name: 'restored' },
    spec: { holderIdentity: 'another', leaseDurationSeconds: 3600 },
  });
  const restore = await cluster.backUp();
  await cluster.client.delete(ConfigMap, first!);
  for (let number = 0; number < 20; number++) await add(`future-${number}`);

  let isRestored = false;
  const replica = (...args: string[]) => {
    const sizes = new Set<number>();
    let store!: Store<ConfigMap>;
    const running = run(({ cache }) => {
      store = cache.of(ConfigMap, { namespace });
      return reconcile(store).with(({ metadata }) => {
        if (isRestored) sizes.add(store.size);
        return metadata.name === 'old-1' ? requeueAfter(20) : undefined;
      });
    }, args);
    return { running, sizes, size: () => store.size };
  };
  const leader = replica();
  const standby = replica('--leader-elect', '--leader-elect-resource-name=restored');
  await expect.poll(() => standby.running.output()).toContain('Standing by');
  await expect.poll(leader.size).toBe(124);

  await restore();
  isRestored = true;
  await cluster.client.patch(Lease, lease, { spec: { holderIdentity: '' } });
  await expect.poll(() => [leader.sizes.size, standby.sizes.size]).not.toContain(0);
  expect([...leader.sizes, ...standby.sizes]).toEqual([105, 105]);
});

it('sends again the requests that a GOAWAY refused', async () => {
  const fickle = await startCluster({ apiServerFlags: ['--goaway-chance=0.02'] });
  onTestFinished(() => fickle.stop());
  const read = () => fickle.client.getPath('/version');
  const readers = Array.from({ length: 20 }, async () => {
    for (let count = 0; count < 50; count++) await read();
  });
  await expect(Promise.all(readers)).resolves.toHaveLength(20);
});

it('keeps the Lease over a new connection when its own goes silent', async () => {
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connectTcp(Number(new URL(cluster.url).port), '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => undefined));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  cluster.onStop(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  const url = `https://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const running = run(idle, [
    `--kubeconfig=${cluster.kubeconfigFor('admin', url)}`,
    '--leader-elect',
    '--leader-elect-resource-name=silent',
  ]);
  await expect.poll(() => running.output()).toContain('Started controller');

  for (const socket of sockets) socket.unpipe();
  await expect.poll(() => running.output()).toContain('Cannot reach the Lease');
  const renewedAt = async () =>
    (await cluster.client.get(Lease, { namespace: 'kube-system', name: 'silent' }))?.spec.renewTime;
  for (let renewals = 0; renewals < 2; renewals++) {
    const last = await renewedAt();
    await expect.poll(renewedAt).not.toBe(last);
  }
});

it("logs each of the API server's warnings once", async () => {
  let isDone = false;
  await cluster.client.create(ConfigMap, { metadata: { namespace: 'default', name: 'a' } });
  const running = run(({ cache }) =>
    reconcile(cache.of(ConfigMap, { namespace: 'default' })).with(async (map, { client }) => {
      for (const unknown of [{ x: 1, y: 1 }, { y: 1 }])
        await client.patch(ConfigMap, map, { data: {}, ...unknown });
      isDone = true;
    }),
  );
  await expect.poll(() => isDone).toBe(true);
  expect(running.output().match(/(?<="The API server warns" ).*/g)).toEqual([
    'warning="unknown field \\"x\\""',
    'warning="unknown field \\"y\\""',
  ]);
});
