import {
  controlledBy,
  isDeleting,
  type Kind,
  type KubeObject,
} from '@outtree/controller-framework';
import {
  ConfigMap,
  CronJob,
  DaemonSet,
  Deployment,
  EndpointSlice,
  Event,
  Job,
  Lease,
  Namespace,
  Node,
  Pod,
  ReplicaSet,
  Service,
  StatefulSet,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import {
  FakeClock,
  type InProcess,
  Kubelets,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it, onTestFinished } from 'vitest';
import { attachmentName } from '../src/controllers/storage/disks.js';
import { cluster, proxy, startKcm, useCluster } from './cluster.js';

useCluster();

let kubelets: Kubelets;
let namespace: string;
let running: InProcess;
beforeAll(async () => {
  kubelets = new Kubelets(cluster);
  for (const name of ['node-1', 'node-2', 'node-3']) await kubelets.addNode(name);
});
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const labels = { app: 'web' };
const selector = { matchLabels: labels };
const template = (image = 'v1', more = {}) => ({
  metadata: { labels },
  spec: {
    containers: [{ name: 'main', image }],
    tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }],
    ...more,
  },
});
const jobTemplate = template('v1', { restartPolicy: 'Never' });
const create = (kind: Kind, spec: object, metadata = {}) =>
  cluster.client.create(kind, { metadata: { namespace, name: 'web', ...metadata }, spec } as never);
const edit = (kind: Kind, object: KubeObject, spec: object) =>
  cluster.client.patch(kind, object, { spec } as never);
const all = <T extends KubeObject>(kind: Kind<T>) => cluster.client.list(kind, { namespace });
const statusOf = async (kind: Kind) => ((await all(kind))[0] as { status?: object }).status;
const images = async () => (await all(Pod)).map(({ spec }) => spec.containers[0]?.image).sort();
const eventReasons = async () => (await all(Event)).map(({ reason }) => reason);

async function start(controllers: string, limit: string, clock?: FakeClock) {
  running = await startKcm(
    [`--controllers=${controllers}`, `--removal-limits=${limit}/24h`],
    clock,
  );
}

const lastCommand = () => [...running.output().matchAll(/release="kubectl ([^"]+)"/g)].at(-1)?.[1];
const untilHeld = () => waitFor('a hold', lastCommand);

async function release() {
  const command = await untilHeld();
  await waitFor('the Lease', () =>
    cluster.client.get(Lease, { namespace: 'kube-system', name: 'kube-controller-manager' }),
  );
  await cluster.kubectl(...command.split(' '));
}

/** Events are sent in order, so a failure of the held pass would be there before `last`. */
async function expectNoFailure(last = 'ChangeHeld') {
  await expect.poll(eventReasons).toEqual(expect.arrayContaining(['ChangeHeld', last]));
  expect((await eventReasons()).filter((reason) => reason?.startsWith('Failed'))).toEqual([]);
  expect(running.output()).not.toContain('Reconcile failed');
}

it('a ReplicaSet goes on counting the pods that it may not delete', async () => {
  await start('replicaset', 'ScaledDown=1');
  const set = await create(ReplicaSet, { replicas: 4, selector, template: template() });
  await expect.poll(() => statusOf(ReplicaSet)).toMatchObject({ readyReplicas: 4 });
  await edit(ReplicaSet, set, { replicas: 1 });
  await expect
    .poll(() => statusOf(ReplicaSet))
    .toMatchObject({ observedGeneration: 2, replicas: 3 });
  expect(await statusOf(ReplicaSet)).not.toHaveProperty('conditions');
  await release();
  await expect.poll(images).toHaveLength(1);
  await expectNoFailure('SuccessfulDelete');
});

it('a ReplicaSet whose live read fails deletes nothing, and reports no failed delete', async () => {
  running = await startKcm(['--controllers=replicaset']);
  const set = await create(ReplicaSet, { replicas: 2, selector, template: template() });
  await expect.poll(() => statusOf(ReplicaSet)).toMatchObject({ readyReplicas: 2 });
  const mend = proxy.intercept(({ verb, resource }) =>
    verb === 'get' && resource === 'replicasets' ? { status: 500 } : undefined,
  );
  onTestFinished(mend);
  await edit(ReplicaSet, set, { replicas: 1 });
  await expect.poll(() => running.output()).toContain('Reconcile failed');
  expect(await images()).toHaveLength(2);
  expect(await statusOf(ReplicaSet)).not.toHaveProperty('conditions');
  mend();
  await expect.poll(eventReasons).toContain('SuccessfulDelete');
  expect(await eventReasons()).not.toContain('FailedDelete');
});

it.each([
  ['statefulset', StatefulSet, { replicas: 3 }, 'updatedReplicas'],
  ['daemonset', DaemonSet, {}, 'updatedNumberScheduled'],
])('a rolling update of a %s stops at the limit', async (controller, kind, spec, updated) => {
  await start(controller, 'PodOutdated=1');
  const set = await create(kind, { ...spec, selector, template: template() });
  await expect.poll(images).toEqual(['v1', 'v1', 'v1']);
  await expect.poll(() => cluster.kubectl('get', 'pods', '-n', namespace)).not.toContain('0/1');
  await edit(kind, set, { template: template('v2') });
  await untilHeld();
  await expect.poll(() => statusOf(kind)).toMatchObject({ [updated]: 1 });
  expect(await images()).toEqual(['v1', 'v1', 'v2']);
  await release();
  await expect.poll(images).toEqual(['v1', 'v2', 'v2']);
  await expectNoFailure();
  await cluster.client.delete(kind, set);
});

it('a Deployment stops one step after the first old pod that is held', async () => {
  await start('deployment,replicaset', 'ScaledDown=0');
  const strategy = { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } };
  const deployment = await create(Deployment, {
    replicas: 4,
    strategy,
    selector,
    template: template(),
  });
  await expect.poll(() => statusOf(Deployment)).toMatchObject({ availableReplicas: 4 });
  await edit(Deployment, deployment, { template: template('v2') });
  await expect.poll(() => statusOf(Deployment)).toMatchObject({ availableReplicas: 6 });
  await expectNoFailure();
  expect((await all(ReplicaSet)).map(({ spec }) => spec.replicas).sort()).toEqual([2, 3]);
  expect(await images()).toEqual(['v1', 'v1', 'v1', 'v1', 'v2', 'v2']);
  await cluster.kubectl('delete', 'deployments,replicasets', '--all', '-n', namespace);
});

it('a Deployment keeps its status true while its history is held', async () => {
  await start('deployment,replicaset', 'HistoryLimit=0');
  const spec = { revisionHistoryLimit: 0, selector, template: template() };
  const deployment = await create(Deployment, spec);
  await expect.poll(images).toEqual(['v1']);
  await edit(Deployment, deployment, { template: template('v2') });
  await untilHeld();
  kubelets.setPods((pod) =>
    pod.metadata.namespace === deployment.metadata.namespace ? 'unready' : undefined,
  );
  await expect.poll(() => statusOf(Deployment)).toMatchObject({ unavailableReplicas: 1 });
  expect(await all(ReplicaSet)).toHaveLength(2);
  await expectNoFailure();
});

it('a Job counts the success of a pod that it was not allowed to delete', async () => {
  await start('job', 'ScaledDown=0');
  const job = await create(Job, { parallelism: 3, completions: 3, template: jobTemplate });
  await expect.poll(() => statusOf(Job)).toMatchObject({ ready: 3 });
  await edit(Job, job, { parallelism: 1 });
  await untilHeld();
  kubelets.setPods((pod) =>
    pod.metadata.namespace === job.metadata.namespace ? 'succeeded' : undefined,
  );
  await expectNoFailure('Completed');
  expect(await statusOf(Job)).toMatchObject({ succeeded: 3 });
  expect(await images()).toHaveLength(3);
});

it('a Job past its deadline ends only when its pods have, and counts each once', async () => {
  await start('job', 'JobEnding=0');
  const job = await create(Job, { parallelism: 2, completions: 2, template: jobTemplate });
  await expect.poll(() => statusOf(Job)).toMatchObject({ ready: 2 });
  await edit(Job, job, { activeDeadlineSeconds: 1 });
  await untilHeld();
  expect(await statusOf(Job)).toMatchObject({ active: 2, conditions: [{ type: 'FailureTarget' }] });
  await release();
  await expectNoFailure('DeadlineExceeded');
  expect(await statusOf(Job)).toMatchObject({ failed: 2 });
});

it('a CronJob starts no run beside the one that it may not replace', async () => {
  const clock = new FakeClock();
  const spec = {
    schedule: '* * * * *',
    concurrencyPolicy: 'Replace',
    jobTemplate: { spec: { template: jobTemplate } },
  };
  await create(CronJob, spec);
  clock.advance(90_000);
  await start('cronjob', 'RunReplaced=0', clock);
  await expect.poll(() => statusOf(CronJob)).toHaveProperty('active');
  const [first] = await all(Job);
  await waitFor('a hold', () => {
    clock.advance(5000);
    return lastCommand();
  });
  await expectNoFailure();
  expect(await all(Job)).toEqual([first]);
});

it('a pod is not marked as disrupted before its eviction may go ahead', async () => {
  const node = await kubelets.addNode('tainted', { taints: [{ key: 'a', effect: 'NoExecute' }] });
  onTestFinished(async () => {
    await cluster.client.delete(Node, node);
  });
  await create(Pod, { ...template().spec, nodeName: 'tainted' });
  await start('taint-eviction-controller', 'NodeTainted=0');
  await expectNoFailure();
  expect(JSON.stringify(await statusOf(Pod))).not.toContain('DisruptionTarget');
  await release();
  await expect.poll(images).toEqual([]);
  expect(running.output()).toMatch(/subresource="status" reason="NodeTainted"[^]*action="delete"/);
});

it('a pod without a Node is not failed before its deletion may go ahead', async () => {
  const clock = new FakeClock();
  await create(Pod, { ...template().spec, nodeName: 'absent' });
  await start('podgc', 'NodeGone=0', clock);
  await waitFor('a hold', () => {
    clock.advance(5000);
    return lastCommand();
  });
  await expectNoFailure();
  expect(await statusOf(Pod)).toMatchObject({ phase: 'Pending' });
});

it('a volume stays on the list of its Node while its detachment is held', async () => {
  const [driver, handle, nodeName] = ['csi.example.com', 'disk', 'attached'];
  const volumesAttached = [{ name: `kubernetes.io/csi/${driver}^${handle}`, devicePath: '' }];
  const annotations = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  const node = await cluster.client.create(Node, {
    metadata: { name: nodeName, annotations },
    spec: { unschedulable: true },
    status: { volumesAttached },
  });
  onTestFinished(async () => {
    await cluster.client.delete(Node, node);
  });
  await cluster.client.create(VolumeAttachment, {
    metadata: { name: attachmentName({ driver, handle }, nodeName) },
    spec: { attacher: driver, nodeName, source: { persistentVolumeName: 'gone' } },
  });
  const listed = async () =>
    (await cluster.client.get(Node, node.metadata))?.status.volumesAttached;
  await start('attachdetach', 'VolumeUnused=0');
  await untilHeld();
  expect(await listed()).toEqual(volumesAttached);
  await release();
  await expect.poll(() => cluster.client.list(VolumeAttachment)).toEqual([]);
  expect(await listed()).toBeUndefined();
});

it('a Service is not said to have failed for a slice that is held', async () => {
  await create(Service, { selector: labels, ports: [{ port: 80 }] });
  await start('endpointslice', 'SliceUnneeded=0');
  const own = await waitFor('a slice', async () => (await all(EndpointSlice))[0]);
  const { labels: sliceLabels, ownerReferences } = own.metadata;
  const metadata = { namespace, name: 'extra', labels: sliceLabels, ownerReferences };
  await cluster.client.create(EndpointSlice, { metadata, addressType: 'IPv6', endpoints: [] });
  await release();
  await expect.poll(() => all(EndpointSlice)).toHaveLength(1);
  await expectNoFailure();
});

it('a foreground deletion waits for a dependent that is held', async () => {
  const owner = await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'owner' } });
  const metadata = { namespace, name: 'dependent', ownerReferences: [controlledBy(owner)] };
  await cluster.client.create(ConfigMap, { metadata });
  await cluster.client.delete(ConfigMap, owner, { propagationPolicy: 'Foreground' });
  await start('garbagecollector', 'OwnerGone=0');
  await expectNoFailure();
  expect((await all(ConfigMap)).map(isDeleting)).toEqual([false, true]);
  await release();
  await expect.poll(() => all(ConfigMap)).toEqual([]);
});

it('a namespace waits for what is held, and its condition and an event give the command', async () => {
  for (const name of ['a', 'b', 'c', 'd'])
    await cluster.client.create(ConfigMap, { metadata: { namespace, name } });
  const read = () => cluster.client.get(Namespace, { name: namespace });
  await cluster.kubectl('delete', 'namespace', namespace, '--wait=false');
  await start('namespace', 'NamespaceDeleted=1');
  const command = await untilHeld();
  await expect
    .poll(async () => (await read())?.status.conditions?.filter(({ status }) => status === 'True'))
    .toMatchObject([
      { type: 'NamespaceContentRemaining', message: expect.stringContaining(command) as string },
    ]);
  await expect
    .poll(() => cluster.client.list(Event, { fieldSelector: { 'involvedObject.name': namespace } }))
    .toMatchObject([
      {
        type: 'Warning',
        reason: 'ChangeHeld',
        involvedObject: { kind: 'Namespace' },
        message: expect.stringContaining(command) as string,
      },
    ]);
  expect(await all(ConfigMap)).toHaveLength(3);
  await release();
  await expect.poll(read).toBeUndefined();
});
