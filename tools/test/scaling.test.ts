import {
  findCondition,
  isConditionTrue,
  isDeleting,
  mapConcurrently,
  timestamp,
} from '@outtree/controller-framework';
import {
  Deployment,
  Event,
  HorizontalPodAutoscaler,
  Pod,
  PodDisruptionBudget,
} from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  Kubelets,
  startApiProxy,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { KCM_USER, kcmCommand } from '../src/managers.js';
import { startMetricsServer } from '../src/metrics-server.js';
import { createWorkload, NAME, podTemplate } from '../src/parity/fixtures/workloads.js';

let cluster: TestCluster;
let kubelets: Kubelets;
let proxy: ApiProxy;
let metrics: Parameters<typeof startMetricsServer>[1] = () => undefined;
beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  kubelets = new Kubelets(cluster);
  for (const name of ['old', 'new']) await kubelets.addNode(name);
  await startMetricsServer(cluster, (namespace, metric) => metrics(namespace, metric));
  const { program, args } = await kcmCommand('ours', cluster, [
    '--controllers=deployment,replicaset,disruption,horizontalpodautoscaling',
    '--leader-elect=false',
    '--kube-api-qps=500',
    '--horizontal-pod-autoscaler-sync-period=1s',
    `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`,
  ]);
  const manager = startProcess(program, args, { logFile: `${cluster.folder}/kcm.log` });
  cluster.onStop(() => manager.stop());
  return () => cluster.stop();
});

async function addBudgetedDeployment(replicas: number) {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  await createWorkload({ client, namespace }, Deployment, { replicas });
  const { metadata } = await client.create(PodDisruptionBudget, {
    metadata: { namespace, name: NAME },
    spec: { selector: { matchLabels: { app: NAME } }, maxUnavailable: 1 },
  });
  const status = async () => (await client.get(PodDisruptionBudget, metadata))?.status;
  await expect.poll(status).toMatchObject({ currentHealthy: replicas, disruptionsAllowed: 1 });
  return { namespace, status, pods: () => client.list(Pod, { namespace }) };
}

it("lets kubectl drain the node of a CSI controller's two replicas, one at a time", async () => {
  await cluster.kubectl('cordon', 'new');
  const { pods, status } = await addBudgetedDeployment(2);
  await cluster.kubectl('uncordon', 'new');
  const serving = async () =>
    (await pods())
      .filter((pod) => !isDeleting(pod) && isConditionTrue(pod.status.conditions, 'Ready'))
      .map(({ spec }) => spec.nodeName);
  expect(await serving()).toEqual(['old', 'old']);

  // While no replacement gets ready, the second eviction must be refused.
  kubelets.setPods((pod) => (pod.spec.nodeName === 'new' ? 'unready' : undefined));
  await expect(cluster.kubectl('drain', 'old', '--timeout=7s')).rejects.toThrow(
    'disruption budget',
  );
  await expect.poll(status).toMatchObject({ currentHealthy: 1, disruptionsAllowed: 0 });
  expect(await serving()).toEqual(['old']);

  const drain = cluster.kubectl('drain', 'old', '--timeout=90s');
  kubelets.setPods(() => 'ready');
  await waitFor('both replicas on the new node', async () => {
    const nodes = await serving();
    expect(nodes).not.toEqual([]);
    return nodes.join() === 'new,new';
  });
  expect(await drain).toContain('node/old drained');
  expect((await pods()).map(({ spec }) => spec.nodeName)).toEqual(['new', 'new']);
});

it('allows one of three evictions at once, despite bare pods and a pod watch that is behind', async () => {
  const { client } = cluster;
  const { namespace, pods, status } = await addBudgetedDeployment(3);
  const replicas = await pods();
  kubelets.setPods(({ metadata }) => (metadata.name.startsWith('bare') ? 'succeeded' : undefined));
  const { metadata, spec } = podTemplate('v1');
  for (const name of ['bare-1', 'bare-2'])
    await client.create(Pod, { metadata: { namespace, name, labels: metadata?.labels }, spec });
  await expect
    .poll(async () => (await client.list(Event, { namespace })).map(({ reason }) => reason))
    .toContain('UnmanagedPods');

  onTestFinished(proxy.holdWatches('pods'));
  const evict = ({ metadata: { name } }: Pod) =>
    client
      .writeSubresource('POST', Pod, { namespace, name }, 'eviction', {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name },
      })
      .then(
        () => true,
        () => false,
      );
  expect((await Promise.all(replicas.map(evict))).filter(Boolean)).toHaveLength(1);
  await expect.poll(status).toMatchObject({ currentHealthy: 2, disruptionsAllowed: 0 });
  const left = (await pods()).filter((pod) => pod.metadata.ownerReferences && !isDeleting(pod));
  expect(await Promise.all(left.map(evict))).toEqual([false, false]);
});

it('takes back a disruption that was announced and never came', async () => {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const pod = await client.create(Pod, {
    metadata: { namespace, name: 'spared' },
    spec: podTemplate('v1').spec,
  });
  const announced = {
    type: 'DisruptionTarget',
    status: 'True',
    reason: 'PreemptionByScheduler',
    lastTransitionTime: timestamp(Date.now() - 119_000),
  };
  await client.strategicPatch(
    Pod,
    pod,
    { status: { conditions: [announced] } },
    { subresource: 'status' },
  );
  await expect
    .poll(
      async () =>
        findCondition((await client.get(Pod, pod.metadata))?.status.conditions, 'DisruptionTarget')
          ?.status,
    )
    .toBe('False');
});

it('scales a kind in lower case by a metric with capitals, and says what it follows', async () => {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  await createWorkload({ client, namespace }, Deployment, { replicas: 1 });
  const target = { type: 'AverageValue', averageValue: '1' };
  const autoscaler = await client.create(HorizontalPodAutoscaler, {
    metadata: { namespace, name: NAME },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'deployment', name: NAME },
      maxReplicas: 5,
      metrics: [{ type: 'External', external: { metric: { name: 'QueueLength' }, target } }],
    },
  });
  onTestFinished(async () => {
    await client.delete(HorizontalPodAutoscaler, autoscaler);
  });
  const problem = async () => {
    const live = await client.get(HorizontalPodAutoscaler, autoscaler.metadata);
    return findCondition(live?.status.conditions, 'ScalingActive')?.message ?? '';
  };
  await expect.poll(problem).toContain('no values');
  metrics = () => Promise.reject(new Error('the broker is down'));
  await expect.poll(problem).toContain('the broker is down');

  metrics = (_namespace, metric) => (metric === 'queuelength' ? '3' : undefined);
  const messages = async () =>
    (await client.list(Event, { namespace })).map(({ message }) => message);
  await expect.poll(messages).toContainEqual(expect.stringMatching(/from 1 to 3, .*QueueLength/));
  await expect.poll(() => client.list(Pod, { namespace })).toHaveLength(3);
  const created = (await client.list(Pod, { namespace })).map(
    ({ metadata }) => `Created pod: ${metadata.name}`,
  );
  await expect.poll(messages).toEqual(expect.arrayContaining(created));
});

it('keeps an autoscaler to its period while a thousand others wait for their metrics', async () => {
  const { client } = cluster;
  let [waiting, cpuReadings] = [0, 0];
  metrics = (_namespace, metric) => {
    if (metric === 'cpu') return `${++cpuReadings}m`;
    waiting++;
    return new Promise(() => undefined);
  };
  // These stop at the proxy, which spares the API server a thousand open requests.
  onTestFinished(
    proxy.intercept(({ url }) => {
      if (!url.pathname.endsWith('/slow')) return undefined;
      waiting++;
      return 'hang';
    }),
  );
  const autoscale = async (count: number, metric: object, deployment: object) => {
    const namespace = await cluster.createNamespace();
    await createWorkload({ client, namespace }, Deployment, deployment);
    const spec = {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: NAME },
      maxReplicas: 2,
      metrics: [metric],
    } as HorizontalPodAutoscaler['spec'];
    await mapConcurrently([...Array(count).keys()], 10, (n) =>
      client.create(HorizontalPodAutoscaler, {
        metadata: { namespace, name: `${NAME}-${n}` },
        spec,
      }),
    );
  };
  const target = { type: 'AverageValue', averageValue: '1' };
  // A Deployment that starts paused has no pods, so its autoscalers are no rivals.
  for (const [name, count] of Object.entries({ slow: 1000, hangs: 5 }))
    await autoscale(
      count,
      { type: 'External', external: { metric: { name }, target } },
      { paused: true },
    );
  await expect.poll(() => waiting).toBeGreaterThanOrEqual(1005);

  await autoscale(1, { type: 'Resource', resource: { name: 'cpu', target } }, {});
  await expect.poll(() => cpuReadings).toBeGreaterThanOrEqual(3);
});
