import { setTimeout as sleep } from 'node:timers/promises';
import { isConditionTrue, mapConcurrently } from '@outtree/controller-framework';
import { Deployment, Job, Pod } from '@outtree/controller-framework/kinds';
import { type RunningProcess, waitFor } from '@outtree/controller-framework/testing';
import type { Implementation } from '../managers.js';
import {
  type Benchmark,
  type Figures,
  longestGap,
  percentile,
  secondsFor,
  separately,
  type Size,
} from './benchmark.js';
import { tally, type UntilCount, untilEndpoints } from './endpoints.js';
import { appsOf, createApps, createBarePods, createNamespaces, POD_SPEC } from './load.js';
import { PATIENCE, Rig, until } from './rig.js';
import { usageOf } from './usage.js';

const READY = 'Until all pods are ready endpoints (s)';
const SETTLE_MS = 10_000;
const LATENCY_SAMPLES = 100;

async function floor(rig: Rig, size: Size): Promise<Figures> {
  const pods = await rig.follow(Pod);
  const ready = tally(pods, ({ status }) => Number(isConditionTrue(status.conditions, 'Ready')));
  const work = (): Promise<unknown> =>
    createBarePods(rig.cluster.client, size).then(() =>
      until(pods, () => ready() === size.deployments * size.replicas),
    );
  return { [READY]: await secondsFor(work) };
}

/** The time from scaling one Deployment up by one until the new pod is a ready endpoint. */
async function quietChanges(rig: Rig, size: Size, endpoints: UntilCount): Promise<Figures> {
  const { client } = rig.cluster;
  const samples: number[] = [];
  for (const deployment of (await client.list(Deployment)).slice(0, LATENCY_SAMPLES)) {
    await sleep(200);
    const scale = (): Promise<unknown> =>
      client.patch(Deployment, deployment, { spec: { replicas: size.replicas + 1 } });
    samples.push(
      1000 *
        (await secondsFor(() =>
          scale().then(() => endpoints(size.deployments * size.replicas + samples.length + 1)),
        )),
    );
  }
  return {
    'One change when quiet, median (ms)': percentile(samples, 0.5),
    'One change when quiet, 99th percentile (ms)': percentile(samples, 0.99),
  };
}

async function cascade({ cluster: { client } }: Rig, size: Size): Promise<void> {
  await mapConcurrently(await client.list(Deployment), 32, (deployment) =>
    client.delete(Deployment, deployment),
  );
  for (const namespace of new Set(appsOf(size).map((app) => app.namespace))) {
    const anyPod = (): Promise<unknown> =>
      client.getPath(`/api/v1/namespaces/${namespace}/pods`, { query: { limit: 1 } });
    await waitFor(
      'the pods to go',
      async () => ((await anyPod()) as { items: unknown[] }).items.length === 0,
      PATIENCE,
    );
  }
}

interface Loaded {
  readonly figures: Figures;
  readonly leader: RunningProcess;
  readonly endpoints: UntilCount;
}

async function startAndLoad(rig: Rig, implementation: Implementation, size: Size): Promise<Loaded> {
  const [endpoints, renewals] = [await untilEndpoints(rig), await rig.leaseRenewals()];
  await sleep(SETTLE_MS);
  const { seconds: startSeconds, result: leader } = await rig.timeToReconcile(() =>
    rig.startManager(implementation),
  );
  await rig.untilQuiet();

  const [idle, costs] = [usageOf(leader), await rig.meter(leader)];
  const readySeconds = await secondsFor(() =>
    createApps(rig.cluster.client, size).then(() => endpoints(size.deployments * size.replicas)),
  );
  // Status writes and events that trail the endpoints are part of the cost.
  await sleep(SETTLE_MS);
  const figures = {
    'Start to first reconcile (s)': startSeconds,
    'Resident memory before the load (MiB)': idle.residentMiB,
    [READY]: readySeconds,
    ...(await costs()),
    'Peak resident memory (MiB)': usageOf(leader).peakMiB,
    'Longest gap between Lease renewals (s)': longestGap(renewals),
  };
  return { figures, leader, endpoints };
}

/** Single changes, a failover and a cascading deletion, on the loaded cluster. */
async function afterwards(
  rig: Rig,
  implementation: Implementation,
  size: Size,
  { leader, endpoints }: Loaded,
): Promise<Figures> {
  const latencies = await quietChanges(rig, size, endpoints);
  await rig.startManager(implementation);
  await sleep(SETTLE_MS);
  const { seconds } = await rig.timeToReconcile(() => leader.stop('SIGTERM'));
  await sleep(SETTLE_MS);
  return {
    ...latencies,
    "SIGTERM to the standby's first reconcile (s)": seconds,
    'Cascading deletion of all pods (s)': await secondsFor(() => cascade(rig, size)),
  };
}

function loadBenchmark(summary: string, then?: typeof afterwards): Benchmark {
  return {
    summary,
    subjects: ['upstream', 'ours', 'floor'],
    stage: separately((subject, size) =>
      Rig.use(size, async (rig) => {
        await createNamespaces(rig.cluster.client, size);
        if (subject === 'floor') return floor(rig, size);
        const loaded = await startAndLoad(rig, subject, size);
        return { ...loaded.figures, ...(await then?.(rig, subject, size, loaded)) };
      }),
    ),
  };
}

export const load = loadBenchmark('A start, and Deployments with a Service each');

export const deployments = loadBenchmark(
  'A start, Deployments with a Service each, single changes, a failover and a cascading deletion',
  afterwards,
);

export const job: Benchmark = {
  summary: 'One Job of many completions, 100 at a time',
  subjects: ['upstream', 'ours'],
  size: { nodes: 100 },
  stage: separately((subject, size) =>
    Rig.use(size, async (rig) => {
      await createNamespaces(rig.cluster.client, size);
      rig.kubelets.setPods(() => 'succeeded');
      const [manager, jobs] = [
        await rig.startManager(subject === 'ours' ? 'ours' : 'upstream'),
        await rig.follow(Job),
      ];
      await rig.untilQuiet();
      const costs = await rig.meter(manager);
      const spec = {
        completions: size.completions,
        parallelism: 100,
        template: { spec: { ...POD_SPEC, restartPolicy: 'Never' } },
      };
      const seconds = await secondsFor(async () => {
        const { metadata } = await rig.cluster.client.create(Job, {
          metadata: { namespace: 'load-0', name: 'many' },
          spec,
        });
        await until(jobs, () => isConditionTrue(jobs.get(metadata)?.status.conditions, 'Complete'));
      });
      return {
        'Until the Job is complete (s)': seconds,
        ...(await costs()),
      };
    }),
  ),
};
