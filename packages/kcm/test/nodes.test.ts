import { setTimeout as sleep } from 'node:timers/promises';
import { findCondition, isConditionTrue, isDeleting } from '@outtree/controller-framework';
import { Node, Pod, type PodSpec } from '@outtree/controller-framework/kinds';
import { FakeClock, Kubelets } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from './cluster.js';

useCluster();

let kubelets: Kubelets;
let namespace: string;
beforeAll(() => {
  kubelets = new Kubelets(cluster, { heartbeatMs: 0, schedule: false });
});
beforeEach(async () => {
  await cluster.kubectl('delete', 'nodes', '--all');
  namespace = await cluster.createNamespace();
});

async function run(controller: string, ...args: string[]) {
  const clock = new FakeClock();
  const running = await startKcm([`--controllers=${controller}`, ...args], clock);
  proxy.requests.length = 0;
  return { ...running, clock };
}

const pods = () => cluster.client.list(Pod, { namespace });
const addPod = (name: string, spec: Partial<PodSpec>) =>
  cluster.client.create(Pod, {
    metadata: { namespace, name },
    spec: { containers: [{ name: 'a', image: 'a' }], ...spec },
  });
const readyCount = async () =>
  (await pods()).filter(({ status }) => isConditionTrue(status.conditions, 'Ready')).length;
const evicting = async () =>
  (await cluster.client.list(Node)).filter(({ spec }) =>
    spec.taints?.some(({ effect }) => effect === 'NoExecute'),
  ).length;

it('evicts no pod for a taint that only the cache still has', async () => {
  const node = await kubelets.addNode('starting', {
    taints: [{ key: 'starting', effect: 'NoExecute' }],
  });
  await run('taint-eviction-controller');
  onTestFinished(proxy.holdWatches('nodes'));
  await cluster.client.patch(Node, node, { spec: { taints: null } });
  await addPod('early', { nodeName: 'starting' });
  await expect
    .poll(() => proxy.requests.map(({ verb, resource }) => `${verb} ${resource}`))
    .toContain('get nodes');
  await sleep(300);
  expect((await pods()).map(isDeleting)).toEqual([false]);
});

it('marks every pod of a Node that was not ready and then fell silent, also after a restart half way', async () => {
  await kubelets.addNode('dying');
  for (let number = 0; number < 50; number++) await addPod(`pod-${number}`, { nodeName: 'dying' });
  await expect.poll(readyCount).toBe(50);
  kubelets.setNodeState('dying', 'not-ready');
  await expect.poll(() => cluster.kubectl('get', 'node/dying')).toContain('NotReady');
  kubelets.setNodeState('dying', 'silent');

  const first = await run('nodelifecycle');
  let patches = 0;
  const stopHanging = proxy.intercept(({ verb, resource }) =>
    verb === 'patch' && resource === 'pods' && ++patches > 1 ? 'hang' : undefined,
  );
  first.clock.advance(51_000);
  await expect.poll(readyCount).toBe(49);
  await first.stop();
  stopHanging();
  await run('nodelifecycle');
  await expect.poll(readyCount).toBe(0);
});

it.each([
  ['works', undefined],
  ['is refused', { status: 403 }],
  ['hangs', 'hang'],
] as const)(
  'marks a silent zone without a read for each Node, if the read %s',
  async (_, fault) => {
    for (let number = 0; number < 20; number++) {
      await kubelets.addNode(`node-${number}`);
      kubelets.setNodeState(`node-${number}`, 'silent');
    }
    const { clock } = await run('nodelifecycle');
    const reads: unknown[] = [];
    onTestFinished(
      proxy.intercept(({ verb, resource, url }) => {
        if (resource !== 'leases' || verb === 'watch') return undefined;
        reads.push(url.searchParams.get('fieldSelector'));
        return fault;
      }),
    );
    clock.advance(51_000);
    const unknown = async () =>
      (await cluster.client.list(Node)).filter(
        ({ status }) => findCondition(status.conditions, 'Ready')?.status === 'Unknown',
      );
    await expect.poll(unknown).toHaveLength(20);
    expect(new Set(reads)).toEqual(new Set([null]));
  },
);

it('evicts at the rate of the zone, and not at all while every zone is dark', async () => {
  const names = ['a', 'b', 'c', 'd', 'e'];
  for (const name of names)
    await kubelets.addNode(name, {
      labels: { 'topology.kubernetes.io/zone': name < 'c' ? 'east' : 'west' },
    });
  const { clock } = await run(
    'nodelifecycle',
    '--node-monitor-grace-period=24h',
    '--node-eviction-rate=0.001',
    '--node-monitor-period=50ms',
  );
  for (const name of ['c', 'd', 'e']) kubelets.setNodeState(name, 'not-ready');
  for (const count of [1, 2, 3]) {
    await expect.poll(evicting).toBe(count);
    await sleep(300);
    expect(await evicting()).toBe(count);
    clock.advance(1_000_000);
  }
  for (const name of ['a', 'b']) kubelets.setNodeState(name, 'not-ready');
  await expect.poll(evicting).toBe(0);
});

it('deletes the oldest finished pods beyond the threshold, and no pod of a Node that the cache has missed', async () => {
  await kubelets.addNode('present');
  kubelets.setPods(({ metadata }) => (metadata.name.startsWith('done') ? 'succeeded' : undefined));
  const { clock } = await run('podgc', '--terminated-pod-gc-threshold=1');
  onTestFinished(proxy.holdWatches('nodes'));
  await kubelets.addNode('unseen');
  await addPod('busy', { nodeName: 'unseen' });
  for (const name of ['done-1', 'done-2']) await addPod(name, { nodeName: 'present' });
  await expect
    .poll(async () => {
      clock.advance(20_000);
      return [
        (await pods()).length,
        proxy.requests.some(({ verb, name }) => verb === 'get' && name === 'unseen'),
      ];
    })
    .toEqual([2, true]);
  await sleep(300);
  expect(
    (await pods()).map(({ metadata, status }) => `${metadata.name} ${status.phase ?? ''}`),
  ).toEqual(['busy Running', 'done-2 Succeeded']);
});

it('forces no pod off a Node that only the cache shows as out of service', async () => {
  const taints = [{ key: 'node.kubernetes.io/out-of-service', effect: 'NoSchedule' }];
  const back = await cluster.client.create(Node, { metadata: { name: 'back' }, spec: { taints } });
  await cluster.client.create(Node, { metadata: { name: 'retired' }, spec: { taints } });
  const { clock } = await run('podgc');
  onTestFinished(proxy.holdWatches('nodes'));
  await cluster.client.patch(Node, back, { spec: { taints: null } });
  // Nodes take their turns in this order, so the first is judged when the second's pod has gone.
  for (const name of ['back', 'retired'])
    await cluster.client.delete(Pod, await addPod(name, { nodeName: name }));
  await expect
    .poll(async () => {
      clock.advance(20_000);
      return (await pods()).map(({ metadata }) => metadata.name);
    })
    .toEqual(['back']);
});
