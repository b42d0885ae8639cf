import { setTimeout as sleep } from 'node:timers/promises';
import { Lease, Pod, ReplicaSet } from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import type { Implementation } from '../managers.js';
import type { Benchmark, Figures } from './benchmark.js';
import { loadLargeCluster } from './large-cluster.js';
import { POD_SPEC } from './load.js';
import { MANAGER_LEASE, PATIENCE, Rig } from './rig.js';
import { usageOf } from './usage.js';

/** Long enough for every controller to have looked at every object. */
const FIRST_PASS_MS = 30_000;
/** The heartbeats of 5,000 Nodes would take a small machine's whole CPU, so none are sent. */
const NO_HEARTBEATS = ['--node-monitor-grace-period=24h'];

async function startOnce(rig: Rig, implementation: Implementation): Promise<Figures> {
  const { client } = rig.cluster;
  const namespace = await rig.cluster.createNamespace('waiting');
  const labels = { app: 'waiting' };
  await client.create(ReplicaSet, {
    metadata: { namespace, name: 'waiting' },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: POD_SPEC } },
  });
  const longestLeaseGap = await rig.leaseGaps();

  const startedAt = performance.now();
  const { seconds, result: manager } = await rig.timeToReconcile(() =>
    rig.startManager(implementation, NO_HEARTBEATS),
  );
  await manager.waitFor(
    'it has made a pod',
    async () => (await client.list(Pod, { namespace })).length,
    PATIENCE,
  );
  const podSeconds = (performance.now() - startedAt) / 1000;
  await sleep(FIRST_PASS_MS);
  const { cpuSeconds, peakMiB } = usageOf(manager);
  const figures = {
    'Start to first reconcile (s)': seconds,
    'Start to the first reconcile that needs all pods (s)': podSeconds,
    'CPU until 30 s after that (s)': cpuSeconds,
    'Peak resident memory (MiB)': peakMiB,
    'Longest gap between Lease renewals (s)': longestLeaseGap(),
  };

  await manager.stop();
  // The next run must not wait for it to expire.
  await client.delete(Lease, await waitFor('the Lease', () => client.get(Lease, MANAGER_LEASE)));
  return figures;
}

export const coldStart: Benchmark = {
  summary: "A cold start on a settled cluster at Kubernetes' published limits",
  subjects: ['upstream', 'ours'],
  size: { nodes: 5000, deployments: 5000, replicas: 30, namespaces: 50 },
  stage: (size, measure) =>
    Rig.use({ ...size, nodes: 0 }, async (rig) => {
      await loadLargeCluster(rig, size);
      await measure((subject) => startOnce(rig, subject === 'ours' ? 'ours' : 'upstream'));
    }),
};
