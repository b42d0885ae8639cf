import {
  controlledBy,
  controllerOf,
  isConditionTrue,
  type Kind,
  RawJson,
} from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import {
  ControllerRevision,
  DaemonSet,
  Deployment,
  Job,
  PersistentVolumeClaim,
  Pod,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, describe, expect, it } from 'vitest';
import { type Implementation, kcmCommand } from '../src/managers.js';
import { CLAIM_TEMPLATE } from '../src/parity/fixtures/stateful-sets.js';
import { UNDEFAULTED_TEMPLATE } from '../src/parity/fixtures/undefaulted-template.js';
import {
  AWKWARD_TEMPLATE,
  createWorkload,
  imageOf,
  NAME,
  podTemplate,
  WORKLOAD_CONTROLLERS,
  withImage,
} from '../src/parity/fixtures/workloads.js';

const FLAGS = [
  `--controllers=${WORKLOAD_CONTROLLERS.join()},job`,
  '--leader-elect=false',
  '--kube-api-qps=500',
];
const WORKLOADS: Kind[] = [Deployment, StatefulSet, DaemonSet, ReplicaSet, ReplicationController];
const ROLLING: Kind[] = [Deployment, StatefulSet, DaemonSet];
const template = {
  ...AWKWARD_TEMPLATE,
  spec: { ...AWKWARD_TEMPLATE.spec, tolerations: [{ operator: 'Exists' }] },
};

let cluster: TestCluster;
let kubelets: Kubelets;

beforeAll(async () => {
  cluster = await startCluster();
  kubelets = new Kubelets(cluster);
  for (const name of ['node-1', 'node-2']) await kubelets.addNode(name);
  return () => cluster.stop();
});

async function under<T>(implementation: Implementation, work: () => Promise<T>): Promise<T> {
  const { program, args } = await kcmCommand(implementation, cluster, FLAGS);
  const manager = startProcess(program, args, {
    logFile: `${cluster.folder}/${implementation}.log`,
  });
  try {
    return await work();
  } finally {
    await manager.stop();
  }
}

/** A workload of two pods, alone in a namespace. */
async function addWorkload(kind: Kind, spec: object = {}) {
  const namespace = await cluster.createNamespace(kind.plural);
  const object = await createWorkload({ client: cluster.client, namespace }, kind, {
    template,
    replicas: 2,
    ...(kind === ReplicationController && { selector: { app: NAME } }),
    ...(kind === StatefulSet && { volumeClaimTemplates: [CLAIM_TEMPLATE] }),
    ...spec,
  });
  return {
    object,
    namespace,
    kubectl: (...args: string[]) => cluster.kubectl(`--namespace=${namespace}`, ...args),
    pods: () => cluster.client.list(Pod, { namespace }),
    ref: `${kind.plural}/${NAME}`,
  };
}

/** Proves that the running manager has been through every workload, and that all are complete. */
async function untilSettled() {
  for (const kind of WORKLOADS) {
    for (const object of await cluster.client.list(kind)) {
      const forget = { status: { observedGeneration: null } } as object;
      await cluster.client.patch(kind, object, forget, { subresource: 'status' });
    }
  }
  await waitFor('all workloads to settle', async () => {
    const all = (await Promise.all(WORKLOADS.map((kind) => cluster.client.list(kind)))).flat();
    const pods = await cluster.client.list(Pod);
    return (
      pods.every(({ metadata }) => !metadata.deletionTimestamp) &&
      (all as unknown as Workload[]).every(isSettled)
    );
  });
}

type Workload = Pick<Deployment, 'kind' | 'metadata' | 'spec'> & {
  status: Record<string, unknown>;
};

function isSettled({ kind, metadata, spec, status }: Workload) {
  const counts =
    kind === 'DaemonSet'
      ? [status.updatedNumberScheduled, status.numberAvailable]
      : [
          status.replicas,
          status.availableReplicas,
          kind.startsWith('Replica') ? status.replicas : status.updatedReplicas,
        ];
  return (
    status.observedGeneration === metadata.generation &&
    counts.every((count = 0) => count === (spec.replicas ?? 2))
  );
}

/** What a handover must keep. Any write to a pod, a claim or a revision shows in its version. */
async function inventory() {
  const listed = await Promise.all(
    [Pod, PersistentVolumeClaim, ControllerRevision, ReplicaSet].map((kind: Kind) =>
      cluster.client.list(kind),
    ),
  );
  return listed
    .flat()
    .filter((object) => controllerOf(object)?.kind !== 'Job')
    .map(({ kind, metadata: { name, uid, resourceVersion, generation, annotations } }) => ({
      kind,
      name,
      uid,
      version: kind === 'ReplicaSet' ? { generation, annotations } : resourceVersion,
    }));
}

/** A StatefulSet as an older release left it: with a null timestamp, and without any default. */
async function addOldStatefulSet() {
  const { object, namespace } = await addWorkload(StatefulSet, {
    replicas: 1,
    template: UNDEFAULTED_TEMPLATE,
    volumeClaimTemplates: [],
  });
  const stored = (object as StatefulSet).spec.template;
  const oldTemplate = {
    ...UNDEFAULTED_TEMPLATE,
    metadata: { ...stored.metadata, creationTimestamp: null },
    $patch: 'replace',
  };
  const owned = { namespace, ownerReferences: [controlledBy(object)] };
  const { labels } = stored.metadata ?? {};
  await cluster.client.create(ControllerRevision, {
    metadata: {
      ...owned,
      name: 'web-old',
      labels: { ...labels, 'controller.kubernetes.io/hash': 'old' },
    },
    revision: 1,
    data: new RawJson(stringifyLikeGo({ spec: { template: oldTemplate } })),
  });
  const identity = {
    'controller-revision-hash': 'web-old',
    'statefulset.kubernetes.io/pod-name': 'web-0',
  };
  const pod = await cluster.client.create(Pod, {
    metadata: { ...owned, name: 'web-0', labels: { ...labels, ...identity } },
    spec: stored.spec,
  });
  return { namespace, pod };
}

/** A Job of ten pods, four at a time. They run until they are told to succeed. */
async function addJob(completionMode: string) {
  const { client } = cluster;
  const namespace = await cluster.createNamespace('job');
  const job = await client.create(Job, {
    metadata: { namespace, name: NAME },
    spec: {
      template: podTemplate('v1', { restartPolicy: 'Never' }),
      completions: 10,
      parallelism: 4,
      completionMode,
    },
  });
  const status = async () => (await client.get(Job, job.metadata))?.status ?? {};
  const pods = async (phase?: string) =>
    (await client.list(Pod, { namespace })).filter((pod) => !phase || pod.status.phase === phase);
  const seen = new Set<string>();

  async function succeed(count: number) {
    const chosen = (await pods('Running')).slice(0, count);
    const uids = chosen.map(({ metadata }) => metadata.uid);
    kubelets.setPods(({ metadata }) => (uids.includes(metadata.uid) ? 'succeeded' : undefined));
    await waitFor('the pods to succeed', async () =>
      (await pods('Running')).every(({ metadata }) => !uids.includes(metadata.uid)),
    );
    return chosen;
  }

  return {
    succeed,
    /** Leaves one pod at each step of being counted, as a manager that is cut off may. */
    async succeedThreeHalfCounted() {
      const recorded = (await succeed(3)).slice(1);
      if (completionMode === 'Indexed') return;
      const succeeded = recorded.map(({ metadata }) => metadata.uid);
      const patch = { status: { uncountedTerminatedPods: { succeeded } } };
      await client.patch(Job, job, patch, { subresource: 'status' });
      for (const pod of recorded.slice(1))
        await client.patch(Pod, pod, { metadata: { finalizers: null } });
    },
    async expectCounted(succeeded: number) {
      const running = Math.min(10 - succeeded, 4);
      await waitFor(`${succeeded} successes`, async () => {
        const now = await status();
        const isDone = running > 0 || isConditionTrue(now.conditions, 'Complete');
        return (now.succeeded ?? 0) >= succeeded && now.ready === running && isDone;
      });
      await expect
        .poll(async () => (await pods('Succeeded')).map(({ metadata }) => metadata.finalizers))
        .toEqual(Array(succeeded).fill(undefined));
      const { uncountedTerminatedPods, succeeded: counted = 0, failed } = await status();
      expect([counted, failed, uncountedTerminatedPods]).toEqual([succeeded, undefined, {}]);
      const uids = (await pods()).map(({ metadata }) => metadata.uid);
      for (const uid of uids) seen.add(uid);
      expect([uids.length, seen.size]).toEqual([succeeded + running, succeeded + running]);
    },
  };
}

describe('a handover', () => {
  it('from upstream and back keeps every pod, makes no ReplicaSet or revision, and counts Job pods once', async () => {
    const old = await addOldStatefulSet();
    const jobs = [await addJob('NonIndexed'), await addJob('Indexed')];
    const expectCounted = (count: number) =>
      Promise.all(jobs.map((job) => job.expectCounted(count)));
    await under('upstream', async () => {
      const workloads = await Promise.all(WORKLOADS.map((kind) => addWorkload(kind)));
      await untilSettled();
      for (const { kubectl, ref } of workloads.slice(0, ROLLING.length))
        await kubectl('rollout', 'restart', ref);
      await untilSettled();
      await expectCounted(0);
    });
    const before = await inventory();
    expect(before.filter(({ kind }) => kind === 'Pod')).toHaveLength(11);

    for (const [implementation, succeeded] of [
      ['ours', 3],
      ['upstream', 6],
    ] as const) {
      for (const job of jobs) await job.succeedThreeHalfCounted();
      await under(implementation, () => Promise.all([untilSettled(), expectCounted(succeeded)]));
      expect(await inventory(), `under ${implementation}`).toEqual(before);
    }
    for (const job of jobs) await job.succeed(4);
    await under('ours', () => expectCounted(10));

    // Before 1.34 upstream compares revisions byte by byte, and has rolled this pod by itself.
    const { minor } = (await cluster.client.getPath('/version')) as { minor: string };
    if (Number(minor) < 34) return;
    const { namespace } = old;
    expect(await cluster.client.list(Pod, { namespace })).toMatchObject([
      { metadata: { uid: old.pod.metadata.uid } },
    ]);
    expect(await cluster.client.list(ControllerRevision, { namespace })).toHaveLength(1);
  });

  it('to upstream keeps what ours has made, rolled back and adopted', async () => {
    await under('ours', async () => {
      const workloads = await Promise.all(ROLLING.map((kind) => addWorkload(kind)));
      await untilSettled();
      for (const { kubectl, ref } of workloads)
        await kubectl('patch', ref, `--patch=${JSON.stringify({ spec: withImage('v2') })}`);
      await untilSettled();
      for (const { kubectl, ref } of workloads) await kubectl('rollout', 'undo', ref);
      await untilSettled();
      for (const revision of await cluster.client.list(ControllerRevision))
        await cluster.client.patch(ControllerRevision, revision, {
          metadata: { ownerReferences: null },
        });
      await waitFor('the adoptions', async () =>
        (await cluster.client.list(ControllerRevision)).every(
          ({ metadata }) => metadata.ownerReferences,
        ),
      );
    });
    const before = await inventory();
    for (const implementation of ['upstream', 'ours'] as const) {
      await under(implementation, untilSettled);
      expect(await inventory(), `under ${implementation}`).toEqual(before);
    }
  });
});

describe('real kubectl against ours', () => {
  it('follows, lists, undoes, restarts and scales rollouts', async () => {
    const exercise = async (kind: Kind) => {
      const { kubectl, pods, ref } = await addWorkload(kind);
      const rollOut = async (...args: string[]) => {
        await kubectl(...args);
        await kubectl('rollout', 'status', ref, '--timeout=90s');
        return (await pods()).filter(({ metadata }) => !metadata.deletionTimestamp);
      };
      await rollOut('get', ref);
      expect((await rollOut('set', 'image', ref, 'main=v2')).map(imageOf)).toEqual(['v2', 'v2']);
      expect(await kubectl('rollout', 'history', ref, '--revision=1')).toMatch(/Image:\s+v1/);

      const undone = await rollOut('rollout', 'undo', ref);
      expect(undone.map(imageOf)).toEqual(['v1', 'v1']);
      expect((await kubectl('rollout', 'history', ref)).match(/^\d+/gm)).toEqual(['2', '3']);

      const restarted = await rollOut('rollout', 'restart', ref);
      expect(new Set([...undone, ...restarted].map(({ metadata }) => metadata.uid)).size).toBe(4);
      if (kind === DaemonSet) return;
      await kubectl('scale', ref, '--replicas=3');
      await expect.poll(pods).toHaveLength(3);
    };
    await under('ours', () => Promise.all(ROLLING.map(exercise)));
  });
});
