// What a cluster does most of the time, and what it must do at the worst time.
import { setTimeout as sleep } from 'node:timers/promises';
import { Pod } from '@outtree/controller-framework/kinds';
import { type Benchmark, type Figures, secondsFor, separately, upTo } from './benchmark.js';
import { untilEndpoints } from './endpoints.js';
import { createApps, createNamespaces } from './load.js';
import { Rig, zoneName } from './rig.js';

const STEADY_SECONDS = 120;

/** Adds to the figures of `work` what it costs, on a cluster that has settled under its load. */
function onSettledCluster(
  work: (rig: Rig) => Promise<Figures>,
  zones?: number,
): Benchmark['stage'] {
  return separately((subject, size) =>
    Rig.use({ ...size, zones }, async (rig) => {
      const endpoints = await untilEndpoints(rig);
      await createNamespaces(rig.cluster.client, size);
      const manager = await rig.startManager(subject === 'ours' ? 'ours' : 'upstream');
      await createApps(rig.cluster.client, size);
      await endpoints(size.deployments * size.replicas);
      await rig.untilQuiet();
      const costs = await rig.meter(manager);
      return { ...(await work(rig)), ...(await costs()) };
    }),
  );
}

export const steady: Benchmark = {
  summary: `${STEADY_SECONDS} s in which Nodes renew their Leases, and a pod is replaced each second`,
  subjects: ['upstream', 'ours'],
  size: { nodes: 1000, deployments: 100 },
  stage: onSettledCluster(async ({ cluster: { client } }) => {
    const pods = await client.listMetadata(Pod);
    const startedAt = performance.now();
    for (const second of upTo(STEADY_SECONDS)) {
      const pod = pods[Math.floor((second * pods.length) / STEADY_SECONDS)];
      if (pod) await client.delete(Pod, pod);
      await sleep(Math.max(startedAt + (second + 1) * 1000 - performance.now(), 0));
    }
    return {};
  }),
};

export const zoneLoss: Benchmark = {
  summary: 'The Nodes of one zone in three fall silent',
  subjects: ['upstream', 'ours'],
  size: { nodes: 300, deployments: 150 },
  stage: onSettledCluster(async (rig) => {
    const endpoints = await untilEndpoints(rig, zoneName(0));
    const seconds = await secondsFor(() => {
      for (const node of rig.nodesIn(0)) rig.kubelets.setNodeState(node, 'silent');
      return endpoints(0);
    });
    // The taints, statuses and events that trail the endpoints are part of the cost.
    await rig.untilQuiet();
    return { 'Until its pods are out of every Service (s)': seconds };
  }, 3),
};
