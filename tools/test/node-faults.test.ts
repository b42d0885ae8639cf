import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findCondition, isDeleting, timestamp } from '@outtree/controller-framework';
import { Node, Pod, type Taint } from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  startApiProxy,
  startCluster,
  startProcess,
  type TestCluster,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { KCM_USER, kcmCommand } from '../src/managers.js';

const GRACE_MS = 8000;
const HOUR_MS = 3_600_000;
const REFUSE_HEARTBEATS = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: refuse-heartbeats }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [leases, nodes/status], resourceNames: [live] }
  validations:
    - expression: request.userInfo.username.endsWith(':node-controller')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: refuse-heartbeats }
spec: { policyName: refuse-heartbeats, validationActions: [Deny] }
`;

let cluster: TestCluster;
let kubelets: Kubelets;
let namespace: string;
beforeAll(async () => {
  cluster = await startCluster({ audit: true });
  kubelets = new Kubelets(cluster, { heartbeatMs: 500, schedule: false });
  return () => cluster.stop();
});
beforeEach(async () => {
  await cluster.kubectl('delete', 'nodes', '--all');
  namespace = await cluster.createNamespace();
});

const pods = () => cluster.client.list(Pod, { namespace });
const readyOf = ({ status }: Pod | Node) =>
  findCondition<{ type: string; status: string; lastTransitionTime?: string }>(
    status.conditions,
    'Ready',
  );
const getNode = async (name: string) => (await cluster.client.get(Node, { name }))!;
const untilNode = (name: string, status: string) =>
  expect.poll(async () => readyOf(await getNode(name))?.status).toBe(status);
const podOn = (nodeName: string, name = nodeName) => ({
  metadata: { namespace, name },
  spec: {
    nodeName,
    containers: [{ name: 'a', image: 'a' }],
    tolerations: [{ operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 3600 }],
  },
});
const failureTaint = (hours: number): Taint => ({
  key: 'node.kubernetes.io/unreachable',
  effect: 'NoExecute',
  timeAdded: timestamp(Date.now() + hours * HOUR_MS),
});

/** A Node and its pod as an outage of hours leaves them. Only etcd takes an old creation time. */
async function addOldNode(name: string, taint: Taint, state: 'ready' | 'silent') {
  const node = await kubelets.addNode(name, { taints: [taint] });
  kubelets.setNodeState(name, state);
  const status = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
  if (state === 'silent')
    await cluster.client.strategicPatch(Node, node, { status }, { subresource: 'status' });
  const pod = await cluster.client.create(Pod, podOn(name));
  const creationTimestamp = timestamp(Date.now() - 9 * HOUR_MS);
  const conditions = [
    { type: 'PodScheduled', status: 'True', lastTransitionTime: creationTimestamp },
  ];
  const old = {
    ...pod,
    metadata: { ...pod.metadata, creationTimestamp, resourceVersion: undefined },
    status: { ...pod.status, conditions },
  };
  await cluster.client.delete(Pod, pod, { gracePeriodSeconds: 0 });
  const key = btoa(`/registry/pods/${namespace}/${name}`);
  const body = JSON.stringify({ key, value: btoa(JSON.stringify(old)) });
  expect((await fetch(`${cluster.etcdUrl}/v3/kv/put`, { method: 'POST', body })).ok).toBe(true);
}

describe.each(['upstream', 'ours'] as const)('%s', (implementation) => {
  /** Resolves once the manager has lifted the taint that every new Node gets. */
  async function start(probeState: 'ready' | 'not-ready' = 'ready', ...flags: string[]) {
    const probe = await kubelets.addNode(`probe-${Date.now()}`, {
      taints: [{ key: 'node.kubernetes.io/disk-pressure', effect: 'NoSchedule' }],
    });
    const { name } = probe.metadata;
    kubelets.setNodeState(name, probeState);
    const { program, args } = await kcmCommand(implementation, cluster, [
      '--leader-elect=false',
      '--controllers=node-lifecycle-controller,taint-eviction-controller',
      '--node-monitor-period=200ms',
      `--node-monitor-grace-period=${GRACE_MS}ms`,
      ...flags,
    ]);
    const manager = startProcess(program, args);
    onTestFinished(() => manager.stop().then(() => undefined));
    await manager.waitFor('the manager to act', async () =>
      ((await getNode(name)).spec.taints ?? []).every(({ key }) => !key.endsWith('pressure')),
    );
    return manager;
  }

  const writesToPods = async (verbs: string[]) =>
    (await cluster.auditLog())
      .filter((entry) => entry.namespace === namespace && entry.resource === 'pods')
      .filter(({ verb, code }) => verbs.includes(verb) && code === 200)
      .map(({ name }) => name)
      .sort();
  const marked = () => writesToPods(['patch', 'update']);
  const evicted = async () => [...new Set(await writesToPods(['delete']))];

  it("marks a live kubelet's pods once each time that its heartbeats are refused", async () => {
    const policy = join(cluster.folder, 'policy.yaml');
    writeFileSync(policy, REFUSE_HEARTBEATS);
    const allow = () => cluster.kubectl('delete', '--ignore-not-found', '-f', policy);
    onTestFinished(() => allow().then(() => undefined));
    await kubelets.addNode('live');
    for (const name of ['a', 'b']) await cluster.client.create(Pod, podOn('live', name));
    const conditions = async () => (await pods()).map(readyOf);
    await expect.poll(conditions).toMatchObject([{ status: 'True' }, { status: 'True' }]);
    const healthy = await conditions();
    const expectMarks = async (...names: string[]) => {
      await expect.poll(async () => (await marked()).length).toBeGreaterThanOrEqual(names.length);
      await sleep(2000);
      expect(await marked()).toEqual(names);
      // As a real kubelet's do, they have their old times again.
      expect(await conditions()).toEqual(healthy);
    };
    const manager = await start();

    await cluster.kubectl('apply', '-f', policy);
    await expectMarks('a', 'b');
    await allow();
    await untilNode('live', 'True');
    // Upstream sees a recovery only on its next pass.
    await sleep(1000);
    await cluster.kubectl('apply', '-f', policy);
    await expectMarks('a', 'a', 'b', 'b');

    // Now it really dies, and nothing tells either manager so.
    kubelets.setNodeState('live', 'silent');
    await sleep(GRACE_MS);
    await expectMarks('a', 'a', 'b', 'b');

    // At its start, upstream marks the pods again or not, as a race of its own decides.
    if (implementation === 'upstream') return;
    await manager.stop();
    await start();
    await expectMarks('a', 'a', 'b', 'b');
  });

  async function startBehindProxy() {
    const proxy = await startApiProxy(cluster);
    const [, dead] = [await kubelets.addNode('alive'), await kubelets.addNode('dead')];
    await start('ready', `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`);
    return { proxy, dead };
  }

  it('marks a dead Node while the watch of Leases is stalled', async () => {
    const { proxy } = await startBehindProxy();
    proxy.holdWatches('leases');
    kubelets.setNodeState('dead', 'silent');
    // Its kubelet would otherwise take a wrong mark back.
    const refused: string[] = [];
    proxy.intercept(({ subresource, name = '' }) => {
      if (subresource !== 'status' || name === 'dead') return undefined;
      refused.push(name);
      return { status: 403 };
    });
    await untilNode('dead', 'Unknown');
    await sleep(3000);
    expect(refused.includes('alive')).toBe(implementation === 'upstream');
  });

  it('marks a dead Node and its pod while the watch of Nodes is stalled', async () => {
    const { proxy, dead } = await startBehindProxy();
    await cluster.client.create(Pod, podOn('dead'));
    const conditions = async () => (await pods()).map(readyOf);
    await expect.poll(conditions).toMatchObject([{ status: 'True' }]);
    proxy.holdWatches('nodes');
    kubelets.setNodeState('dead', 'silent');
    await cluster.client.patch(Node, dead, { metadata: { labels: { unseen: 'yes' } } });
    await untilNode('dead', 'Unknown');
    // Ours would list again after 30 s without a sign of its own write.
    await expect.poll(conditions, { timeout: 20_000 }).toMatchObject([{ status: 'False' }]);
    expect(readyOf(await getNode('alive'))?.status).toBe('True');
  });

  it('evicts from no Node that has recovered during an outage', async () => {
    await addOldNode('recovered', failureTaint(-2), 'ready');
    await addOldNode('late', failureTaint(-2), 'silent');
    await addOldNode('dead', failureTaint(-2), 'silent');
    await addOldNode('past', { ...failureTaint(-2), key: 'repair' }, 'ready');
    await addOldNode('future', { ...failureTaint(2), key: 'repair' }, 'ready');
    await addOldNode('undated', { key: 'repair', effect: 'NoExecute' }, 'ready');
    await start();
    await sleep(1000);
    kubelets.setNodeState('late', 'ready');
    const overdue = implementation === 'ours' ? ['dead', 'past'] : [];
    await sleep(GRACE_MS + 2000);
    await expect.poll(evicted).toEqual(overdue);
    expect((await pods()).filter((pod) => !isDeleting(pod))).toHaveLength(6 - overdue.length);
  });

  it('evicts nothing if every Node has an old taint after an outage', async () => {
    for (const name of ['a', 'b', 'c']) await addOldNode(name, failureTaint(-2), 'silent');
    await start('not-ready');
    await sleep(GRACE_MS + 2000);
    expect(await evicted()).toEqual([]);
    expect(await pods()).toHaveLength(3);
  });
});
