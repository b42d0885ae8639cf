import { setTimeout as sleep } from 'node:timers/promises';
import type { Kind } from '@outtree/controller-framework';
import {
  ControllerRevision,
  CronJob,
  DaemonSet,
  Deployment,
  Event,
  HorizontalPodAutoscaler,
  Job,
  PersistentVolumeClaim,
  Pod,
  ReplicaSet,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  FakeClock,
  Kubelets,
  type PodState,
  startApiProxy,
  borrowCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { metricsEndpoint, runKcmOn } from '../support.js';
import { alterReplicaSets } from './webhook.js';

let cluster: TestCluster;
let kubelets: Kubelets;
let proxy: ApiProxy;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  kubelets = new Kubelets(cluster);
  kubelets.setPods((pod) => (pod.spec.containers[0]?.image === 'broken' ? 'unready' : undefined));
  await kubelets.addNode('node-1');
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

function start(clock?: FakeClock, ...flags: string[]) {
  const args = [
    `--kubeconfig=${proxy.kubeconfigFor()}`,
    '--controllers=daemonset,deployment,job,replicaset,statefulset',
    ...flags,
  ];
  return runKcmOn(cluster, { args, clock });
}

function template(image: string, app = 'web') {
  const spec = { containers: [{ name: 'main', image }], tolerations: [{ operator: 'Exists' }] };
  return { metadata: { labels: { app } }, spec };
}

function jobSpec() {
  const { spec } = template('v1');
  return { template: { spec: { ...spec, restartPolicy: 'Never' } }, backoffLimit: 0 };
}

function create(kind: Kind, spec: object, name = 'web') {
  const draft = {
    metadata: { namespace, name },
    spec: { selector: { matchLabels: { app: name } }, template: template('v1', name), ...spec },
  };
  return cluster.client.create(kind, draft);
}

const kubectl = (...args: string[]) => cluster.kubectl(`--namespace=${namespace}`, ...args);
const list = <T extends Pod | Event | ReplicaSet>(kind: Kind<T>) =>
  cluster.client.list(kind, { namespace });
const images = async () => (await list(Pod)).map(({ spec }) => spec.containers[0]?.image);
const requests = (verb: string, resource: string) =>
  proxy.requests.filter(
    (each) => each.namespace === namespace && each.verb === verb && each.resource === resource,
  );
const eventOf = (reason: string) =>
  waitFor(reason, async () => (await list(Event)).find((event) => event.reason === reason));

async function edit(kind: Kind, spec: object) {
  const object = await waitFor('the workload', () =>
    cluster.client.get(kind, { namespace, name: 'web' }),
  );
  await cluster.client.patch(kind, object, { spec } as object);
}

/** Keeps a standing clock ticking, so that retries and reconnections get their turn. */
function untilStatusOn(clock: FakeClock, kind: Kind, status: object) {
  const read = () => {
    clock.advance(100);
    return cluster.client.get(kind, { namespace, name: 'web' });
  };
  return expect.poll(read).toMatchObject({ status });
}

function setOwnPods(state: () => PodState) {
  const own = namespace;
  kubelets.setPods((pod) => (pod.metadata.namespace === own ? state() : undefined));
}

function untilStatus(kind: Kind, status: object, name = 'web') {
  return expect.poll(() => cluster.client.get(kind, { namespace, name })).toMatchObject({ status });
}

describe('with a cache that is behind', () => {
  it('creates each pod once, however long the pod watch is held', async () => {
    const clock = new FakeClock();
    start(clock);
    await create(ReplicaSet, { replicas: 0 }, 'first');
    await untilStatus(ReplicaSet, { observedGeneration: 1 }, 'first');
    const release = proxy.holdWatches('pods');
    onTestFinished(release);
    await create(ReplicaSet, { replicas: 10 });
    await untilStatus(ReplicaSet, { replicas: 10 });

    clock.advance(6 * 60_000);
    await edit(ReplicaSet, { minReadySeconds: 1 });
    await create(ReplicaSet, { replicas: 0 }, 'later');
    await untilStatus(ReplicaSet, { observedGeneration: 1 }, 'later');
    release();
    await untilStatus(ReplicaSet, { observedGeneration: 2, readyReplicas: 10 });
    expect(requests('create', 'pods')).toHaveLength(10);
  });

  it.each(['jobs', 'pods'])(
    'runs a one-shot Job once while the watch of %s is held',
    async (resource) => {
      start();
      await cluster.client.create(Job, { metadata: { namespace, name: 'web' }, spec: jobSpec() });
      await untilStatus(Job, { ready: 1 });

      // The pod watch is held from the moment at which the success has been seen.
      let release = resource === 'jobs' ? proxy.holdWatches(resource) : undefined;
      onTestFinished(
        proxy.intercept(({ verb }) => {
          if (verb === 'patch') release ??= proxy.holdWatches(resource);
          return undefined;
        }),
      );
      setOwnPods(() => 'succeeded');
      await untilStatus(Job, { succeeded: 1 });
      // Something must wake the Job while one cache is stale, and a pass that does nothing leaves no sign.
      await kubectl('annotate', 'jobs,pods', '--all', 'nudge=1');
      await sleep(2000);
      release?.();

      await untilStatus(Job, { succeeded: 1, conditions: [{}, { type: 'Complete' }] });
      expect(requests('create', 'pods')).toHaveLength(1);
    },
  );

  it.each([
    ['Delete', [StatefulSet, Pod, PersistentVolumeClaim, ControllerRevision]],
    ['Retain', [StatefulSet]],
  ])(
    'does nothing for a deleted StatefulSet to a namesake with policy %s',
    async (whenDeleted, staleKinds) => {
      const createSet = async (policy: string) => {
        const spec = {
          accessModes: ['ReadWriteOnce'],
          resources: { requests: { storage: '1Gi' } },
        };
        const manager = start();
        await create(StatefulSet, {
          volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }],
          persistentVolumeClaimRetentionPolicy: { whenDeleted: policy, whenScaled: policy },
        });
        await untilStatus(StatefulSet, { availableReplicas: 1 });
        await manager.stop();
      };
      await createSet('Delete');
      // Either way the old lists show work to do: a pod to delete, or one to create.
      if (whenDeleted === 'Delete') await edit(StatefulSet, { replicas: 0 });
      const oldLists = new Map<string, unknown>();
      for (const { group, apiVersion, plural } of staleKinds)
        oldLists.set(
          plural,
          await cluster.client.getPath(`/${group ? 'apis' : 'api'}/${apiVersion}/${plural}`),
        );
      await kubectl('patch', 'pvc/data-web-0', '--patch={"metadata":{"finalizers":null}}');
      await kubectl('delete', 'statefulsets,pods,pvc,controllerrevisions', '--all');
      await createSet(whenDeleted);
      const live = () =>
        Promise.all(
          [Pod, PersistentVolumeClaim].map((kind: Kind) =>
            cluster.client.list(kind, { namespace }),
          ),
        );
      const before = await live();

      proxy.requests.length = 0;
      const releases = [...oldLists.keys()].map((resource) => proxy.holdWatches(resource));
      releases.push(
        proxy.intercept(({ verb, resource }) =>
          verb === 'list' && oldLists.has(resource) ? { json: oldLists.get(resource) } : undefined,
        ),
      );
      const stale = start();
      await waitFor('the live read', () => requests('get', 'statefulsets').length);
      await stale.stop();
      for (const release of releases) release();
      expect(await live()).toEqual(before);
      expect(requests('delete', 'pods')).toEqual([]);

      start();
      await edit(StatefulSet, { replicas: 0 });
      await expect.poll(images).toEqual([]);
      expect(
        requests('delete', 'pods').map(({ body }) => JSON.parse(body) as unknown),
      ).toMatchObject([{ preconditions: { uid: before[0]?.[0]?.metadata.uid } }]);
    },
  );
});

describe('a workload that cannot converge', () => {
  it('holds pods back while kubelets reject them, and recovers', async () => {
    let state: 'rejected' | 'ready' = 'rejected';
    setOwnPods(() => state);
    const standing = new FakeClock(Date.now());
    start(standing);
    await create(ReplicaSet, { replicas: 10 });
    expect((await eventOf('PodsRejected')).message).toMatch(/node-1 for OutOfcpu/);
    await expect
      .poll(async () => (await list(Pod)).every(({ status }) => status.phase === 'Failed'))
      .toBe(true);
    expect((await list(Pod)).length).toBeLessThanOrEqual(20);

    state = 'ready';
    standing.advance(120_000);
    await untilStatusOn(standing, ReplicaSet, { availableReplicas: 10 });
  });

  it('counts a pod as available on time while it backs off from refused creates', async () => {
    const standing = new FakeClock(Date.now());
    const refuse = ({ verb, resource }: { verb: string; resource: string }) =>
      verb === 'create' && resource === 'pods' && requests(verb, resource).length > 1
        ? { status: 403 }
        : undefined;
    onTestFinished(proxy.intercept(refuse));
    start(standing);
    await create(ReplicaSet, { replicas: 2, minReadySeconds: 100 });
    await untilStatus(ReplicaSet, { readyReplicas: 1, conditions: [{ reason: 'FailedCreate' }] });
    // Each edit fails once more, which takes the back-off to its limit of 1000 s.
    for (let generation = 2; generation < 22; generation++) {
      await edit(ReplicaSet, { minReadySeconds: 100 + generation });
      await untilStatus(ReplicaSet, { observedGeneration: generation });
    }
    standing.advance(300_000);
    await untilStatusOn(standing, ReplicaSet, { availableReplicas: 1 });
  });

  it.each([
    { kind: StatefulSet, reason: 'PodKeepsFailing', recovered: { availableReplicas: 1 } },
    { kind: DaemonSet, reason: 'FailedDaemonPod', recovered: { numberAvailable: 1 } },
  ])(
    'waits before it replaces a $kind.kind pod that failed again',
    async ({ kind, reason, recovered }) => {
      let state: 'failed' | 'ready' = 'failed';
      setOwnPods(() => state);
      const standing = new FakeClock(Date.now());
      start(standing);
      await create(kind, {});
      await eventOf(reason);
      await waitFor('a second pod', () => requests('create', 'pods').length >= 2);
      await expect.poll(() => list(Pod)).toMatchObject([{ status: { phase: 'Failed' } }]);
      state = 'ready';
      await create(kind, {}, 'later');
      await expect
        .poll(async () => (await list(Pod)).map(({ status }) => status.phase))
        .toEqual(['Running', 'Failed']);
      expect(requests('delete', 'pods')).toHaveLength(1);

      await untilStatusOn(standing, kind, recovered);
    },
  );

  it.each([StatefulSet, DaemonSet])(
    'warns while the revision of a $kind is refused',
    async (kind) => {
      const allow = proxy.intercept(({ verb, resource }) =>
        verb === 'create' && resource === 'controllerrevisions' ? { status: 403 } : undefined,
      );
      onTestFinished(allow);
      start();
      await create(kind, {});
      expect((await eventOf('FailedCreate')).message).toContain('ControllerRevision web-');
      allow();
      await expect.poll(images).toEqual(['v1']);
    },
  );

  it('makes one ReplicaSet for each template although a webhook alters them, and warns', async () => {
    await alterReplicaSets(cluster, namespace);
    await waitFor('the webhook to apply', async () => {
      const probe = await create(ReplicaSet, { replicas: 0 }, 'probe');
      await cluster.client.delete(ReplicaSet, probe);
      return JSON.stringify(probe).includes('INJECTED');
    });
    const first = start();
    await create(Deployment, { replicas: 2 });
    await eventOf('ReplicaSetTemplateAltered');
    await untilStatus(Deployment, { updatedReplicas: 2, availableReplicas: 2 });
    await first.stop();

    start();
    await edit(Deployment, { template: template('v2') });
    await kubectl('rollout', 'status', 'deployment/web');
    await expect.poll(images).toEqual(['v2', 'v2']);
    const variables = (await list(ReplicaSet)).map(
      ({ spec }) => spec.template?.spec?.containers[0]?.env,
    );
    expect(variables).toEqual([[{ name: 'INJECTED' }], [{ name: 'INJECTED' }]]);
  });

  it('leaves a reverted StatefulSet stuck, and names the pod to delete', async () => {
    start();
    await create(StatefulSet, { replicas: 2 });
    await untilStatus(StatefulSet, { availableReplicas: 2 });
    await edit(StatefulSet, { template: template('broken') });
    await expect.poll(images).toEqual(['v1', 'broken']);
    await edit(StatefulSet, { template: template('v1') });
    expect((await eventOf('RolloutBlocked')).message).toMatch(/pod web-1, .* delete it/);
    expect(await images()).toEqual(['v1', 'broken']);

    // kubectl can wait for ever on a pod that comes back under the same name.
    await kubectl('delete', 'pod/web-1', '--wait=false');
    await untilStatus(StatefulSet, { availableReplicas: 2, updatedReplicas: 2 });
  });
});

it('measures a scheduled Job from start to deletion, a scale-down and an autoscaler', async () => {
  const { client } = cluster;
  const { args, scrape } = await metricsEndpoint();
  const clock = new FakeClock(Date.UTC(new Date().getUTCFullYear() + 2, 5));
  const controllers = 'cronjob,job,ttl-after-finished,replicaset,horizontalpodautoscaling';
  start(clock, `--controllers=${controllers}`, ...args);
  await create(ReplicaSet, { replicas: 2 });
  await untilStatusOn(clock, ReplicaSet, { readyReplicas: 2 });
  const metadata = { namespace, name: 'web' };
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web' };
  await client.create(HorizontalPodAutoscaler, {
    metadata,
    spec: { scaleTargetRef, maxReplicas: 1 },
  });
  kubelets.setPods((pod) =>
    pod.metadata.namespace === metadata.namespace && pod.spec.restartPolicy === 'Never'
      ? 'succeeded'
      : undefined,
  );
  const jobTemplate = { spec: { ...jobSpec(), ttlSecondsAfterFinished: 0 } };
  await client.create(CronJob, { metadata, spec: { schedule: '@yearly', jobTemplate } });

  const later = () => {
    clock.advance(200);
    return scrape();
  };
  await expect
    .poll(later)
    .toEqual(
      expect.arrayContaining([
        'cronjob_controller_job_creation_skew_duration_seconds_count 1',
        'job_controller_job_pods_creation_total{reason="new",status="succeeded"} 1',
        'job_controller_job_syncs_total{completion_mode="NonIndexed",result="success",action="pods_created"} 1',
        'job_controller_job_pods_finished_total{completion_mode="NonIndexed",result="succeeded"} 1',
        'job_controller_terminated_pods_tracking_finalizer_total{event="delete"} 1',
        'job_controller_jobs_finished_total{completion_mode="NonIndexed",result="succeeded",reason="CompletionsReached"} 1',
        'ttl_after_finished_controller_job_deletion_duration_seconds_count 1',
        'horizontal_pod_autoscaler_controller_reconciliations_total{action="scale_down",error="none"} 1',
        'replicaset_controller_sorting_deletion_age_ratio_count 1',
      ]),
    );
});
