import { deepEqual, equal, ok } from 'node:assert/strict';
import { findCondition, isConditionTrue } from '@outtree/controller-framework';
import { DaemonSet, Job, Node, StatefulSet } from '@outtree/controller-framework/kinds';
import type { RealCluster } from '../real-cluster.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { expose, namespace, remove, untilAllAnswer, webPods, workloadOf } from './web.js';

const REPLICAS = 3;

async function daemonSet(cluster: RealCluster): Promise<{ address: string; line: string }> {
  const tolerations = [{ key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' }];
  await cluster.client.create(DaemonSet, workloadOf(webPods('agent', { tolerations })));
  const nodes = (await cluster.client.list(Node)).map(({ metadata }) => metadata.name);
  const address = await expose(cluster, 'agent');
  const pods = await untilAllAnswer(cluster, 'agent', address, nodes.length);
  deepEqual(pods.map(({ spec }) => spec.nodeName).sort(), nodes.sort());
  return { address, line: `the DaemonSet answers from each of ${nodes.length} Nodes` };
}

async function statefulSet(cluster: RealCluster): Promise<string> {
  const { metadata, spec } = workloadOf(webPods('store'));
  await cluster.client.create(StatefulSet, { metadata, spec: { ...spec, replicas: REPLICAS } });
  const pods = await untilAllAnswer(cluster, 'store', await expose(cluster, 'store'), REPLICAS);
  for (const [ordinal, pod] of pods.entries()) {
    equal(pod.metadata.name, `store-${ordinal}`);
    const turn = findCondition(pods[ordinal - 1]?.status.conditions, 'Ready')?.lastTransitionTime;
    ok((turn ?? '') <= pod.metadata.creationTimestamp, `${pod.metadata.name} came out of turn`);
  }
  return `the StatefulSet's ${REPLICAS} pods started in order, and each answers`;
}

/** Each index calls the Service, and one fails every time. */
async function job({ client }: RealCluster, address: string): Promise<string> {
  const script = `busybox wget -qO- http://${address} && [ "$JOB_COMPLETION_INDEX" != 1 ]`;
  const template = webPods(
    'batch',
    { restartPolicy: 'Never' },
    { command: ['sh', '-c', script], readinessProbe: undefined },
  );
  const metadata = { namespace, name: 'batch' };
  const indexed = { completionMode: 'Indexed', completions: 4, backoffLimitPerIndex: 1 };
  await client.create(Job, { metadata, spec: { ...indexed, parallelism: 2, template } });
  const { completedIndexes, failedIndexes, failed } = await until('the Job to end', async () => {
    const status = (await client.get(Job, metadata))?.status;
    return isConditionTrue(status?.conditions, 'Failed') && status;
  });
  deepEqual([completedIndexes, failedIndexes, failed], ['0,2,3', '1', 2]);
  return `the Job completed the indexes ${completedIndexes ?? ''}, and tried the failing one twice`;
}

export const workloads: Check = {
  name: 'workloads',
  title: 'A DaemonSet, a StatefulSet and a Job run',
  async run(cluster) {
    const { address, line } = await daemonSet(cluster);
    const lines = await Promise.all([statefulSet(cluster), job(cluster, address)]);
    await remove(cluster, 'agent', 'store', 'batch');
    return [line, ...lines];
  },
};
