import type { Kind } from '@outtree/controller-framework';
import {
  ControllerRevision,
  DaemonSet,
  Deployment,
  Event,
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
  runControllers,
  startApiProxy,
  startCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { kcm } from '../../src/program.js';
import { alterReplicaSets } from './webhook.js';

let cluster: TestCluster;
let kubelets: Kubelets;
let proxy: ApiProxy;
let namespace: string;

beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  kubelets = new Kubelets(cluster);
  kubelets.setPods((pod) => (pod.spec.containers[0]?.image === 'broken' ? 'unready' : undefined));
  await kubelets.addNode('node-1');
  return () => cluster.stop();
});

beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

function start(clock?: FakeClock) {
  const args = [
    `--kubeconfig=${proxy.kubeconfigFor()}`,
    '--controllers=daemonset,deployment,replicaset,statefulset',
  ];
  const manager = runControllers(cluster, kcm, { args, clock });
  onTestFinished(async () => {
    await manager.stop();
  });
  return manager;
}

function template(image: string, app = 'web') {
  const spec = { containers: [{ name: 'main', image }], tolerations: [{ operator: 'Exists' }] };
  return { metadata: { labels: { app } }, spec };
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

    await kubectl('delete', 'pod/web-1');
    await untilStatus(StatefulSet, { availableReplicas: 2, updatedReplicas: 2 });
  });
});
