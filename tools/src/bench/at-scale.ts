import { setTimeout as sleep } from 'node:timers/promises';
import type { Store } from '@outtree/controller-framework';
import { Lease, Pod, ReplicaSet } from '@outtree/controller-framework/kinds';
import { type RunningProcess, waitFor } from '@outtree/controller-framework/testing';
import { follow } from '../follow.js';
import type { Implementation } from '../managers.js';
import { type Benchmark, type Figures, longestGap, secondsSince, type Size } from './benchmark.js';
import { lastNamespace, loadLargeCluster } from './large-cluster.js';
import { deploymentOf } from './load.js';
import { MANAGER_LEASE, Rig, until } from './rig.js';
import { usageOf } from './usage.js';

/** Long enough for a manager to fill its caches, or for each controller to look at each object. */
const FIRST_PASS_MS = 30_000;
const LEASE_SECONDS = 15;
const POLL_MS = 50;

/** The heartbeats of 5,000 Nodes would take a small machine's whole CPU, so none are sent. */
function start(rig: Rig, implementation: Implementation): Promise<RunningProcess> {
  return rig.startManager(implementation, ['--node-monitor-grace-period=24h']);
}

/** Creates a ReplicaSet and waits for its pod, which only a manager that knows all pods can make. */
async function untilPodIsMade({ cluster }: Rig): Promise<void> {
  const namespace = 'default';
  const name = `waiting-${Date.now()}`;
  const { metadata, spec } = deploymentOf({ namespace, name }, 1);
  await cluster.client.create(ReplicaSet, { metadata, spec });
  const isMade = async (): Promise<unknown> =>
    (await cluster.client.get(ReplicaSet, { namespace, name }))?.status.replicas;
  while (!(await isMade())) await sleep(POLL_MS);
}

async function stopAndFreeLease(
  { cluster: { client } }: Rig,
  manager: RunningProcess,
): Promise<void> {
  await manager.stop();
  await client.delete(Lease, await waitFor('the Lease', () => client.get(Lease, MANAGER_LEASE)));
}

async function startCold(rig: Rig, implementation: Implementation): Promise<Figures> {
  const renewals = await rig.leaseRenewals();
  const serverCpuBefore = await rig.serverCpuSeconds();
  const startedAt = performance.now();
  const { seconds, result: manager } = await rig.timeToReconcile(() => start(rig, implementation));
  await untilPodIsMade(rig);
  const podSeconds = secondsSince(startedAt);
  await sleep(FIRST_PASS_MS);
  const { cpuSeconds, peakMiB } = usageOf(manager);
  const figures = {
    'Start to first reconcile (s)': seconds,
    'Start to the first pod made (s)': podSeconds,
    'CPU until 30 s after that (s)': cpuSeconds,
    'Peak resident memory (MiB)': peakMiB,
    'Longest gap between Lease renewals (s)': longestGap(renewals),
    "The API server's CPU for that (s)": (await rig.serverCpuSeconds()) - serverCpuBefore,
  };
  await stopAndFreeLease(rig, manager);
  return figures;
}

/** Deletes the pod whose ReplicaSet is listed last, and waits for its replacement. */
async function untilPodIsReplaced({ cluster }: Rig, pods: Store<Pod>): Promise<void> {
  const before = pods.keys().sort();
  const last = pods.get(before.at(-1) ?? '');
  if (!last) throw new Error('there is no pod to delete');
  await cluster.client.delete(Pod, last, { gracePeriodSeconds: 0 });
  const known = new Set(before);
  await until(pods, () => pods.keys().some((key) => !known.has(key)));
}

async function failOver(rig: Rig, implementation: Implementation, size: Size): Promise<Figures> {
  const renewals = await rig.leaseRenewals();
  const pods = await follow(rig.cluster, Pod, { namespace: lastNamespace(size) });
  let leader = await start(rig, implementation);
  await untilPodIsMade(rig);
  const replaceLeader = async (
    signal: NodeJS.Signals,
  ): Promise<{ endedAt: number; renewedAt: number }> => {
    const standby = await start(rig, implementation);
    await sleep(FIRST_PASS_MS);
    const endedAt = performance.now();
    await leader.stop(signal);
    const renewedAt = renewals.at(-1) ?? NaN;
    await untilPodIsReplaced(rig, pods);
    leader = standby;
    return { endedAt, renewedAt };
  };
  const figures = {
    'SIGTERM until a deleted pod is replaced (s)': secondsSince(
      (await replaceLeader('SIGTERM')).endedAt,
    ),
    "The same after SIGKILL, from the Lease's expiry (s)":
      secondsSince((await replaceLeader('SIGKILL')).renewedAt) - LEASE_SECONDS,
  };
  await stopAndFreeLease(rig, leader);
  return figures;
}

function onLargeCluster(summary: string, size: Benchmark['size'], run: typeof failOver): Benchmark {
  return {
    summary,
    subjects: ['upstream', 'ours'],
    size: { namespaces: 50, ...size },
    stage: (given, measure) =>
      Rig.use({ ...given, nodes: 0 }, async (rig) => {
        await loadLargeCluster(rig, given);
        await measure((subject) => run(rig, subject === 'ours' ? 'ours' : 'upstream', given));
      }),
  };
}

export const coldStart = onLargeCluster(
  'A cold start on a settled cluster',
  { nodes: 5000, deployments: 5000, replicas: 30 },
  startCold,
);

export const failover = onLargeCluster(
  'Two failovers on a settled cluster',
  { nodes: 2000, deployments: 2500 },
  failOver,
);
