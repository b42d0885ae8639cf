import { setTimeout as sleep } from 'node:timers/promises';
import { mapConcurrently } from '@outtree/controller-framework';
import { Lease, Node, Pod, ReplicaSet } from '@outtree/controller-framework/kinds';
import {
  isWrite,
  Kubelets,
  type OwnCluster,
  startApiProxy,
  startCluster,
  startProcess,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { upTo } from '../src/bench/benchmark.js';
import { loseTheFuture } from '../src/faults/lost-future.js';
import { STEP_SIGNAL, steppingClock } from '../src/faults/wall-clock.js';
import { type Implementation, KCM_USER, kcmCommand } from '../src/managers.js';

const namespace = 'default';
const LEASE = { namespace: 'kube-system', name: 'kube-controller-manager' };

let cluster: OwnCluster;
beforeAll(async () => {
  cluster = await startCluster();
  return () => cluster.stop();
});

async function start(implementation: Implementation, flags: string[], nodeOptions: string[] = []) {
  const { program, args } = await kcmCommand(implementation, cluster, flags);
  const manager = startProcess(program, [...nodeOptions, ...args]);
  onTestFinished(() => manager.stop('SIGTERM').then(() => undefined));
  return Object.assign(manager, {
    logs: (text: string) => manager.waitFor(text, () => manager.output().includes(text)),
  });
}

const addNode = (name: string) => cluster.client.create(Node, { metadata: { name } });
const addReplicaSet = (name: string) =>
  cluster.client.create(ReplicaSet, {
    metadata: { namespace, name },
    spec: {
      selector: { matchLabels: { name } },
      template: { metadata: { labels: { name } }, spec: { containers: [{ name, image: 'a' }] } },
    },
  });
const podsOf = (name: string) =>
  cluster.client.list(Pod, { namespace, labelSelector: { matchLabels: { name } } });

it.each([
  ['an hour ahead', 3_600_000],
  ['an hour back', -3_600_000],
])('a wall clock that steps %s moves no Lease and marks no Node', async (_, stepMs) => {
  const kubelets = new Kubelets(cluster, { heartbeatMs: 500 });
  onTestFinished(async () => {
    await kubelets.stop();
    await cluster.kubectl('delete', 'nodes', '--all');
  });
  await kubelets.addNode('healthy');
  const proxy = await startApiProxy(cluster);
  const flags = [
    `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`,
    '--controllers=nodelifecycle',
    '--node-monitor-period=200ms',
    '--leader-elect-retry-period=200ms',
  ];
  const leader = await start('ours', flags, [steppingClock(stepMs)]);
  await leader.logs('Started controller');
  const standby = await start('ours', flags, [steppingClock(stepMs)]);
  await standby.logs('Standing by');

  for (const manager of [standby, leader]) {
    manager.signal(STEP_SIGNAL);
    await sleep(1500);
  }
  const { spec } = (await cluster.client.get(Lease, LEASE))!;
  expect(Math.round((Date.parse(spec.renewTime!) - Date.now()) / stepMs)).toBe(1);
  expect(standby.output()).not.toContain('Became the leader');
  const marks = proxy.requests.filter((each) => isWrite(each) && each.body.includes('Unknown'));
  expect(marks).toEqual([]);
});

it.each(['upstream', 'ours'] as const)(
  '%s goes on with its cache of a kind that cannot be listed after an outage',
  async (implementation) => {
    const proxy = await startApiProxy(cluster);
    await addReplicaSet(implementation);
    await start(implementation, [
      `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`,
      '--kube-api-content-type=application/json',
      '--controllers=replicaset',
      '--leader-elect=false',
    ]);
    await expect.poll(() => podsOf(implementation)).toHaveLength(1);
    // In ours, a key that has written waits until the watch shows that.
    await expect
      .poll(() => cluster.client.get(ReplicaSet, { namespace, name: implementation }))
      .toMatchObject({ status: { replicas: 1 } });
    await sleep(1000);

    let isAway = true;
    const isRead = ({ verb }: { verb: string }) => verb === 'list' || verb === 'watch';
    proxy.intercept((each) =>
      each.resource === 'replicasets' && isRead(each)
        ? isAway
          ? 'drop'
          : { status: 500 }
        : undefined,
    );
    const before = proxy.requests.length;
    proxy.cutWatches('replicasets');
    await expect.poll(() => proxy.requests.slice(before).filter(isRead).length).toBeGreaterThan(1);
    isAway = false;
    await cluster.kubectl('delete', 'pods', `--selector=name=${implementation}`);
    await expect.poll(() => podsOf(implementation)).toHaveLength(1);
  },
);

it('a standby that slept through a restore gives no range twice, and runs no lost pod', async () => {
  const flags = [
    '--controllers=nodeipam,replicaset',
    '--allocate-node-cidrs',
    '--cluster-cidr=10.244.0.0/16',
    '--kube-api-qps=500',
  ];
  const ranges = async () =>
    (await cluster.client.list(Node)).flatMap(({ spec }) => spec.podCIDR ?? []);
  const nodes = await mapConcurrently(upTo(105), 10, (number) => addNode(`node-${number}`));
  const leader = await start('ours', flags);
  await expect.poll(ranges).toHaveLength(105);
  await leader.stop('SIGTERM');
  const holder = (holderIdentity: string) =>
    cluster.kubectl(
      ...['patch', 'lease', LEASE.name, `--namespace=${LEASE.namespace}`],
      `--patch=${JSON.stringify({ spec: { holderIdentity, leaseDurationSeconds: 3600 } })}`,
    );
  await holder('another');
  const restore = await cluster.backUp();
  await cluster.client.delete(Node, nodes[0]!);
  await addReplicaSet('lost');
  const standby = await start('ours', flags);
  await standby.logs('Standing by');

  standby.signal('SIGSTOP');
  await restore();
  // By the time that it wakes, the revision has passed its own again.
  for (const node of nodes.slice(1, 30))
    await cluster.client.patch(Node, node, { metadata: { labels: { after: 'restore' } } });
  await holder('');
  standby.signal('SIGCONT');
  await standby.logs('Started controller');
  await addNode('new');
  await addReplicaSet('real');
  await expect.poll(ranges).toHaveLength(106);
  await expect.poll(() => podsOf('real')).toHaveLength(1);
  expect([new Set(await ranges()).size, await podsOf('lost')]).toEqual([106, []]);
});

it.each([
  ['open', 0],
  ['refused', 300],
])(
  'a leader that slept through a restore, with its watches %s, does not go on with the writes that it was retrying',
  async (watches, bumpBy) => {
    const proxy = await startApiProxy(cluster);
    const leader = await start('ours', [
      `--kubeconfig=${proxy.kubeconfigFor('admin')}`,
      '--leader-elect=false',
      '--controllers=replicaset',
    ]);
    await leader.logs('Started controller');
    let isRefusing = false;
    const stopRefusing = proxy.intercept((request) => {
      if (watches === 'open') return undefined;
      if (isWrite(request) && !isRefusing) proxy.cutWatches();
      isRefusing ||= isWrite(request);
      return isRefusing && request.verb === 'watch' ? { status: 429 } : undefined;
    });
    const misled = await loseTheFuture(cluster, proxy, { bumpBy, sleeper: leader });
    stopRefusing();
    await addReplicaSet(`afterwards-${bumpBy}`);
    await expect.poll(() => podsOf(`afterwards-${bumpBy}`)).toHaveLength(1);
    expect(misled().map(({ url }) => url.pathname)).toEqual([]);
  },
);
