import { isDeleting } from '@outtree/controller-framework';
import { DaemonSet, Event, Node, Pod } from '@outtree/controller-framework/kinds';
import { FakeClock, Kubelets } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { cluster, startKcm, useCluster } from '../cluster.js';
import { metricsEndpoint } from '../support.js';
import { editPastValidation } from './newer-objects.js';

useCluster();

let kubelets: Kubelets;
let namespace: string;
beforeAll(() => {
  kubelets = new Kubelets(cluster, { heartbeatMs: 0, schedule: false });
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
  for (const node of await cluster.client.list(Node)) await cluster.client.delete(Node, node);
});

const containers = [{ name: 'a', image: 'a' }];
const addPod = (name: string, nodeName: string) =>
  cluster.client.create(Pod, { metadata: { namespace, name }, spec: { nodeName, containers } });
const livePods = async () =>
  (await cluster.client.list(Pod, { namespace }))
    .filter((pod) => !isDeleting(pod))
    .map(({ metadata }) => metadata.name);
const level = (value: string) => [{ key: 'level', value, effect: 'NoExecute' }];

it('evicts only the pods whose comparison fails, and none for an operator that it does not know', async () => {
  // No kubelet writes to the pods of this Node.
  await cluster.client.create(Node, {
    metadata: { name: 'rated' },
    spec: { taints: level('950') },
  });
  for (const name of ['Gt-900', 'Gt-950', 'Lt-1000', 'Lt-900', 'Unheard-1']) {
    const [operator, value] = name.split('-');
    const { metadata } = await addPod(name.toLowerCase(), 'rated');
    const tolerations = [{ key: 'level', operator, value }];
    await editPastValidation(Pod, metadata, ({ spec }) => Object.assign(spec, { tolerations }));
  }
  const running = await startKcm([
    '--controllers=taint-eviction-controller',
    '--emulated-version=1.35',
  ]);
  await expect.poll(livePods).not.toContain('gt-950');
  await expect.poll(livePods).not.toContain('lt-900');
  await running.stop();
  expect(await livePods()).toEqual(['gt-900', 'lt-1000', 'unheard-1']);
});

it('wants a daemon on the Nodes whose taint its comparison tolerates', async () => {
  for (const value of ['800', '950', '1000'])
    await kubelets.addNode(`level-${value}`, { taints: level(value) });
  const labels = { app: 'agent' };
  const { metadata } = await cluster.client.create(DaemonSet, {
    metadata: { namespace, name: 'agent' },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers } },
    },
  });
  const tolerations = [
    { key: 'level', operator: 'Gt', value: '900' },
    { operator: 'Exists', effect: 'NoSchedule' },
  ];
  await editPastValidation(DaemonSet, metadata, ({ spec }) =>
    Object.assign(spec.template.spec ?? {}, { tolerations }),
  );
  await startKcm(['--controllers=daemonset', '--emulated-version=1.35']);
  await expect
    .poll(async () => (await cluster.client.get(DaemonSet, metadata))?.status)
    .toMatchObject({ desiredNumberScheduled: 2 });
});

it('in 1.33 still evicts while SeparateTaintEvictionController is off', async () => {
  await kubelets.addNode('tainted', { taints: level('1') });
  await addPod('intolerant', 'tainted');
  await startKcm([
    '--controllers=nodelifecycle,taint-eviction-controller',
    '--emulated-version=1.33',
    '--feature-gates=SeparateTaintEvictionController=false',
  ]);
  await expect.poll(livePods).toEqual([]);
});

it('names the API version of Nodes and Pods in its events, and measures its work on Nodes', async () => {
  await kubelets.addNode('dying');
  const { metadata } = await addPod('served', 'dying');
  await expect
    .poll(async () => (await cluster.client.get(Pod, metadata))?.status.phase)
    .toBe('Running');
  kubelets.setNodeState('dying', 'silent');
  const [clock, { args, scrape }] = [new FakeClock(), await metricsEndpoint()];
  const ipam = ['--allocate-node-cidrs', '--cluster-cidr=10.8.0.0/16'];
  await startKcm(['--controllers=nodelifecycle,nodeipam', ...ipam, ...args], clock);
  const subjects = async (reason: string) =>
    (await cluster.client.list(Event))
      .filter((event) => event.reason === reason)
      .map(({ involvedObject: { apiVersion, kind, name } }) => [apiVersion, kind, name].join(' '))
      .sort();
  await expect.poll(() => subjects('RegisteredNode')).toContain('v1 Node dying');
  clock.advance(51_000);
  await expect.poll(() => subjects('NodeNotReady')).toEqual(['v1 Node dying', 'v1 Pod served']);
  await expect
    .poll(scrape)
    .toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^node_collector_update_node_health_duration_seconds_count [1-9]/),
        expect.stringMatching(
          /^node_collector_update_all_nodes_health_duration_seconds_count [1-9]/,
        ),
        'node_ipam_controller_cidrset_allocation_tries_per_request_count{clusterCIDR="10.8.0.0/16"} 1',
      ]),
    );
});
