import { findCondition, isDeleting, type Kind } from '@outtree/controller-framework';
import {
  Deployment,
  Event,
  Job,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import { Kubelets } from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';
import { metricsEndpoint } from '../support.js';
import { editPastValidation } from './newer-objects.js';

useCluster();

let kubelets: Kubelets;
let web: { namespace: string; name: string };
const imageOf = ({ spec }: Pod) => spec.containers[0]?.image;
beforeAll(async () => {
  kubelets = new Kubelets(cluster);
  kubelets.setPods((pod) => (imageOf(pod)?.startsWith('broken') ? 'unready' : undefined));
  await kubelets.addNode('node');
});
beforeEach(async () => {
  web = { namespace: await cluster.createNamespace(), name: 'web' };
});

const labels = { app: 'web' };
const template = (image: string, spec = {}) => ({
  metadata: { labels },
  spec: { nodeName: 'node', containers: [{ name: 'main', image }], ...spec },
});
const create = (kind: Kind, image: string, spec = {}) =>
  cluster.client.create(kind, {
    metadata: web,
    spec: { selector: { matchLabels: labels }, template: template(image), ...spec },
  } as never);
const edit = (kind: string, spec: object) =>
  cluster.kubectl('patch', kind, 'web', '-n', web.namespace, '-p', JSON.stringify({ spec }));
const start = (controllers: string, release: string, ...args: string[]) =>
  startKcm([`--controllers=${controllers}`, `--emulated-version=${release}`, ...args]);
const pods = () => cluster.client.list(Pod, { namespace: web.namespace });
const images = async () => (await pods()).map(imageOf);
const setStatus = async () => (await cluster.client.get(StatefulSet, web))?.status;
const requests = (verb: string, resource: string) =>
  proxy.requests.filter(
    (each) => each.namespace === web.namespace && each.verb === verb && each.resource === resource,
  );

it.each([
  ['1.34', false],
  ['1.35', true],
])('in %s, whether a ReplicaSet counts its terminating pods is %s', async (release, counts) => {
  await create(Deployment, 'v1');
  await start('deployment,replicaset', release);
  await expect
    .poll(async () => (await cluster.client.get(Deployment, web))?.status.availableReplicas)
    .toBe(1);
  // This API server drops the field, so only the request shows it.
  const sent = proxy.requests.filter(({ namespace }) => namespace === web.namespace);
  expect(JSON.stringify(sent).includes('terminatingReplicas')).toBe(counts);
});

it('in 1.37 mends a Parallel StatefulSet whose pods are all down, with one delete each', async () => {
  const { args, scrape } = await metricsEndpoint();
  const updateStrategy = { type: 'RollingUpdate' };
  await create(StatefulSet, 'broken', {
    replicas: 3,
    podManagementPolicy: 'Parallel',
    updateStrategy,
  });
  await start('statefulset', '1.37', ...args);
  const series = `{statefulset_namespace="${web.namespace}",statefulset_name="web",pod_management_policy="Parallel"}`;
  await expect.poll(images).toHaveLength(3);
  expect(await scrape()).toEqual(
    expect.arrayContaining([
      `statefulset_controller_statefulset_max_unavailable${series} 1`,
      `statefulset_controller_statefulset_unavailable_replicas${series} 3`,
    ]),
  );
  await edit('statefulset', { template: template('v2') });
  await expect.poll(setStatus).toMatchObject({ availableReplicas: 3, updatedReplicas: 3 });
  expect(requests('delete', 'pods')).toHaveLength(3);
});

it('from 1.37 makes the update current under OnDelete, once every pod has it', async () => {
  await create(StatefulSet, 'v1', { updateStrategy: { type: 'OnDelete' } });
  const older = await start('statefulset', '1.36');
  await expect.poll(setStatus).toMatchObject({ readyReplicas: 1 });
  await edit('statefulset', { template: template('v2') });
  await expect.poll(setStatus).toMatchObject({ observedGeneration: 2 });
  for (const pod of await pods()) await cluster.client.delete(Pod, pod);
  await expect.poll(setStatus).toMatchObject({ readyReplicas: 1, updatedReplicas: 1 });
  await older.stop();
  const { currentRevision, updateRevision } = (await setStatus()) ?? {};
  expect(currentRevision).not.toBe(updateRevision);
  await start('statefulset', '1.37');
  await expect.poll(setStatus).toMatchObject({ currentRevision: updateRevision });
});

it('leaves Recreate alone without its gate, and with it never runs old and new pods together', async () => {
  await create(StatefulSet, 'v1', { replicas: 2 });
  const first = await start('statefulset', '1.37');
  await expect.poll(setStatus).toMatchObject({ readyReplicas: 2 });
  await first.stop();
  await edit('statefulset', { template: template('v2') });
  await editPastValidation(StatefulSet, web, ({ spec }) =>
    Object.assign(spec, { updateStrategy: { type: 'Recreate' } }),
  );

  const ungated = await start('statefulset', '1.37');
  await expect
    .poll(() => cluster.client.list(Event, { namespace: web.namespace }))
    .toContainEqual(expect.objectContaining({ reason: 'UnknownStrategy' }));
  await ungated.stop();
  expect(requests('delete', 'pods')).toEqual([]);

  const [, slow] = await pods();
  kubelets.setPods(({ metadata }) => (metadata.uid === slow?.metadata.uid ? 'ignored' : undefined));
  await start('statefulset', '1.37', '--feature-gates=StatefulSetRecreateStrategy=true');
  const reason = async () => findCondition((await setStatus())?.conditions, 'Progressing')?.reason;
  await expect.poll(setStatus).toMatchObject({ replicas: 1 });
  expect([await reason(), await images()]).toEqual(['RecreateInProgress', ['v1']]);
  for (const pod of await pods()) await cluster.client.delete(Pod, pod, { gracePeriodSeconds: 0 });
  await expect.poll(reason).toBe('RecreateCompleted');
  expect(await images()).toEqual(['v2', 'v2']);
});

it('in 1.31 gives a claim no owner while StatefulSetAutoDeletePVC is off', async () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  await create(StatefulSet, 'v1', {
    volumeClaimTemplates: [{ metadata: { name: 'data' }, spec }],
    persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' },
  });
  await start('statefulset', '1.31', '--feature-gates=StatefulSetAutoDeletePVC=false');
  await expect.poll(setStatus).toMatchObject({ readyReplicas: 1 });
  const claims = await cluster.client.list(PersistentVolumeClaim, { namespace: web.namespace });
  expect(claims.map(({ metadata }) => metadata.ownerReferences)).toEqual([undefined]);
});

it.each([
  ['1.35', true],
  ['1.36', false],
])(
  'in %s a suspended Job keeps its start=%s, and resumes with new resources',
  async (release, keeps) => {
    const job = await cluster.client.create(Job, {
      metadata: web,
      spec: { template: template('v1', { restartPolicy: 'Never' }) },
    });
    const status = async () => (await cluster.client.get(Job, web))?.status;
    await start('job', release);
    await expect.poll(status).toMatchObject({ active: 1, ready: 1 });
    await cluster.client.patch(Job, job, { spec: { suspend: true } });
    await expect.poll(status).toMatchObject({ terminating: 0, conditions: [{ status: 'True' }] });
    expect((await status())?.startTime !== undefined).toBe(keeps);

    const resources = { requests: { cpu: '2' } };
    await editPastValidation(Job, web, ({ spec }) =>
      Object.assign(spec.template.spec?.containers[0] ?? {}, { resources }),
    );
    await cluster.client.patch(Job, job, { spec: { suspend: false } });
    await expect.poll(status).toMatchObject({ active: 1, startTime: expect.any(String) as string });
    expect((await pods()).filter((pod) => !isDeleting(pod))).toMatchObject([
      { spec: { containers: [{ resources }] } },
    ]);
  },
);

it('works on as many budgets at once as --concurrent-disruption-syncs says', async () => {
  for (let count = 0; count < 7; count++)
    await cluster.client.create(PodDisruptionBudget, {
      metadata: { ...web, name: `budget-${count}` },
      spec: { selector: {}, minAvailable: 1 },
    });
  const held: ((fault: undefined) => void)[] = [];
  const stopHolding = proxy.intercept(({ subresource }) =>
    subresource === 'status' ? new Promise((resolve) => held.push(resolve)) : undefined,
  );
  await start('disruption', '1.37', '--concurrent-disruption-syncs=7');
  await expect.poll(() => held).toHaveLength(7);
  stopHolding();
  for (const release of held) release(undefined);
});
