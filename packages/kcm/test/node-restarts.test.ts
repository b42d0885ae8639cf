import { setTimeout as sleep } from 'node:timers/promises';
import { isConditionTrue, isDeleting, timestamp } from '@outtree/controller-framework';
import { Node, Pod, type Taint } from '@outtree/controller-framework/kinds';
import { FakeClock, type InProcess, Kubelets } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, runKcm, useCluster } from './cluster.js';

useCluster();

const EVICTION = 'taint-eviction-controller';
const HOUR = 3600;

class SteppingClock extends FakeClock {
  stepMs = 0;
  override now() {
    return super.now() + this.stepMs;
  }
}

let kubelets: Kubelets;
let namespace: string;
let manager: InProcess | undefined;
let began: number;
beforeAll(() => {
  kubelets = new Kubelets(cluster, { heartbeatMs: 0, schedule: false });
});
beforeEach(async () => {
  await cluster.kubectl('delete', 'nodes', '--all');
  namespace = await cluster.createNamespace();
  await addNode('healthy', 'True');
  proxy.requests.length = 0;
  began = Date.now();
});

/** Replaces the manager with one that starts this many seconds after the test began. */
async function restartAt(seconds: number, controllers: string, ...args: string[]) {
  await manager?.stop();
  const clock = new SteppingClock();
  clock.advance(began + seconds * 1000 - Date.now());
  const running = (manager = runKcm([`--controllers=${controllers}`, ...args], clock));
  await expect
    .poll(() => running.output().match(/Started controller/g)?.length)
    .toBe(controllers.split(',').length);
  await sleep(400);
  return clock;
}

const at = (seconds: number) => timestamp(began + seconds * 1000);
const taint = (key: string, seconds?: number): Taint => ({
  key: key === 'repair' ? key : `node.kubernetes.io/${key}`,
  effect: 'NoExecute',
  timeAdded: seconds === undefined ? undefined : at(seconds),
});
const getNode = async (name: string) => (await cluster.client.get(Node, { name }))!;
const readyAs = (status: string) => ({
  conditions: [{ type: 'Ready', status, lastTransitionTime: timestamp(Date.now()) }],
});
const addNode = (name: string, ready: string, ...taints: Taint[]) =>
  cluster.client.create(Node, { metadata: { name }, spec: { taints }, status: readyAs(ready) });
const setReady = async (name: string, ready: string) =>
  cluster.client.patch(
    Node,
    await getNode(name),
    { status: readyAs(ready) },
    { subresource: 'status' },
  );
const setTaints = async (name: string, ...taints: Taint[]) =>
  cluster.client.patch(Node, await getNode(name), { spec: { taints } });
const noExecute = async (name: string) =>
  (await getNode(name)).spec.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
const addPod = (nodeName: string, name = nodeName) =>
  cluster.client.create(Pod, {
    metadata: { namespace, name },
    spec: {
      nodeName,
      containers: [{ name: 'a', image: 'a' }],
      tolerations: [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }],
    },
  });
const podsThat = async (test: (pod: Pod) => boolean) =>
  (await cluster.client.list(Pod, { namespace })).filter(test).map(({ metadata }) => metadata.name);
const evicted = () => podsThat(isDeleting);
const ready = () => podsThat(({ status }) => isConditionTrue(status.conditions, 'Ready'));
async function expectSteady<T>(read: () => T | Promise<T>, value: T) {
  await expect.poll(read).toEqual(value);
  await sleep(500);
  expect(await read()).toEqual(value);
}

it('evicts on time under constant restarts, across a swap of not-ready for unreachable', async () => {
  const both = `${EVICTION},nodelifecycle`;
  await addNode('dead', 'False', taint('not-ready', 0));
  await addPod('dead');
  await restartAt(100, both);
  await setReady('dead', 'Unknown');
  await expect.poll(() => noExecute('dead')).toEqual([taint('unreachable', 0)]);
  for (const seconds of [200, 230, 250, 270, 285]) await restartAt(seconds, both);
  expect(await evicted()).toEqual([]);
  await restartAt(320, both);
  await expect.poll(evicted).toEqual(['dead']);

  await setReady('dead', 'True');
  await expect.poll(async () => (await getNode('dead')).metadata.annotations).toBeUndefined();
});

it('gives a Node a hearing after an outage, which restarts do not prolong and another outage does', async () => {
  for (const name of ['dead', 'late']) {
    await addNode(name, 'Unknown', taint('unreachable', 0));
    await addPod(name);
  }
  for (const seconds of [HOUR, 2 * HOUR, 2 * HOUR + 20, 2 * HOUR + 40])
    await restartAt(seconds, EVICTION);
  expect(await evicted()).toEqual([]);
  await setReady('late', 'True');
  await restartAt(2 * HOUR + 61, EVICTION);
  await expectSteady(evicted, ['dead']);
});

it.each(['before', 'after'])(
  'believes no date if the last Node fails %s the start, however slowly the taints are lifted',
  async (when) => {
    await addNode('dark', 'Unknown', taint('unreachable', 0));
    await addPod('dark');
    if (when === 'before') await setReady('healthy', 'Unknown');
    const clock = await restartAt(HOUR, EVICTION);
    if (when === 'after') await setReady('healthy', 'Unknown');
    await setReady('healthy', 'True');
    await sleep(300);
    clock.advance(200_000);
    await expectSteady(evicted, []);
  },
);

it('believes no date in a zone where most Nodes have failed', async () => {
  for (const name of ['a', 'b', 'c']) await addNode(name, 'Unknown', taint('unreachable', 0));
  await addPod('a');
  const clock = await restartAt(HOUR, EVICTION);
  clock.advance(200_000);
  await expectSteady(evicted, []);
});

it('counts from first sight without a date, with one in the future, or for a new failure', async () => {
  await addNode('undated', 'True', taint('repair'));
  await addNode('future', 'True', taint('repair', 9 * HOUR));
  await addNode('backdated', 'Unknown', taint('unreachable', 0));
  const names = ['backdated', 'future', 'undated'];
  for (const name of names) await addPod(name);
  const clock = await restartAt(HOUR, EVICTION);
  await setTaints('backdated');
  await setTaints('backdated', taint('unreachable', 0));
  await sleep(300);
  clock.advance(200_000);
  await expectSteady(evicted, []);
  clock.advance(101_000);
  await expect.poll(evicted).toEqual(names);
});

it("counts another's taint from its date with no hearing, whether it was found or seen to arrive", async () => {
  await addNode('found', 'True', taint('repair', 0));
  await addNode('seen', 'True');
  for (const name of ['found', 'seen']) await addPod(name);
  await restartAt(270, EVICTION);
  await setTaints('seen', taint('repair', 0));
  await expectSteady(evicted, []);
  await restartAt(320, EVICTION);
  await expect.poll(evicted).toEqual(['found', 'seen']);

  await addNode('late', 'True');
  await addPod('late');
  await setTaints('late', taint('repair', -HOUR));
  await expectSteady(async () => (await evicted()).includes('late'), true);
});

it.each([
  ['unreachable', HOUR],
  ['unreachable', -HOUR],
  ['repair', HOUR],
  ['repair', -HOUR],
])('keeps the deadline for %s when the wall clock steps by %i s', async (key, step) => {
  await addNode('dead', 'Unknown', taint(key, 0));
  const pod = await addPod('dead');
  const clock = await restartAt(100, EVICTION);
  clock.stepMs = step * 1000;
  clock.advance(100_000);
  await cluster.client.patch(Pod, pod, { metadata: { labels: { judged: 'again' } } });
  await expectSteady(evicted, []);
  clock.advance(130_000);
  await expect.poll(evicted).toEqual(['dead']);
});

it('counts the grace of a Node that has never reported from its creation', async () => {
  await cluster.client.create(Node, { metadata: { name: 'mute' } });
  const states = async () =>
    (await cluster.client.list(Node)).map(
      ({ status }) => status.conditions?.some((each) => each.status === 'Unknown') ?? false,
    );
  await restartAt(30, 'nodelifecycle');
  expect(await states()).toEqual([false, false]);
  await restartAt(90, 'nodelifecycle');
  await expect.poll(states, { timeout: 30_000 }).toEqual([false, true]);
});

it("keeps to a zone's eviction rate across restarts", async () => {
  await addNode('first', 'Unknown', taint('unreachable', 0));
  await addNode('second', 'Unknown');
  const tainted = async () => (await noExecute('second')).length;
  await restartAt(100, 'nodelifecycle', '--node-eviction-rate=0.001');
  await expectSteady(tainted, 0);
  await restartAt(1001, 'nodelifecycle', '--node-eviction-rate=0.001');
  await expect.poll(tainted).toBe(1);
});

const marks = () =>
  proxy.requests.filter(
    (each) => each.verb === 'patch' && each.namespace === namespace && each.resource === 'pods',
  ).length;

it('retries a refused mark, and marks no other pod again meanwhile', async () => {
  await kubelets.addNode('live');
  for (const name of ['easy', 'refused']) await addPod('live', name);
  await expect.poll(ready).toHaveLength(2);
  await restartAt(0, 'nodelifecycle');
  const allow = proxy.intercept(({ verb, name }) =>
    verb === 'patch' && name === 'refused' ? { status: 403 } : undefined,
  );
  onTestFinished(allow);
  kubelets.setHeartbeats('live', false);
  await setReady('live', 'Unknown');
  await expect.poll(marks).toBeGreaterThan(5);
  expect(proxy.requests.filter(({ name }) => name === 'easy')).toHaveLength(1);
  kubelets.setNodeState('live', 'silent');
  allow();
  await expect.poll(ready).not.toContain('refused');
});

it.each([
  ['whose reply was lost', 0, 'lose-reply'],
  ["although the manager's clock is ahead", HOUR, undefined],
  ["although the manager's clock is behind", -HOUR, undefined],
] as const)('does not repeat a mark %s', async (_case, skew, fault) => {
  await kubelets.addNode('live');
  await addPod('live');
  await expect.poll(ready).toEqual(['live']);
  const clock = await restartAt(skew, 'nodelifecycle');
  onTestFinished(
    proxy.intercept(({ verb, resource }) =>
      verb === 'patch' && resource === 'pods' ? fault : undefined,
    ),
  );
  kubelets.setHeartbeats('live', false);
  clock.advance(56_000);
  await expectSteady(async () => [marks(), await ready()], [1, ['live']]);
});
