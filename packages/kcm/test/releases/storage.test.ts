import { findCondition } from '@outtree/controller-framework';
import {
  CSIDriver,
  Event,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  StorageClass,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';
import { metricsEndpoint, runKcmOn } from '../support.js';

const SHAPE = { accessModes: ['ReadWriteOnce'] };
const SIZE = { storage: '1Gi' };

useCluster();

let namespace: string;
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const start = (release: string, controller: string, ...args: string[]) =>
  startKcm([
    `--controllers=persistentvolume-binder,${controller}`,
    `--emulated-version=${release}`,
    ...args,
  ]);

async function plan(...args: string[]) {
  const kcm = runKcmOn(cluster, {
    args: ['plan', `--kubeconfig=${proxy.kubeconfigFor()}`, ...args],
  });
  await kcm.exited;
  return kcm.stdout();
}

const addClaim = (name: string, spec = {}) =>
  cluster.client.create(PersistentVolumeClaim, {
    metadata: { namespace, name },
    spec: { ...SHAPE, resources: { requests: SIZE }, ...spec },
  });

/** A claim, and a volume for it whose driver has the namespace's name. */
async function addPair(name: string, spec = {}) {
  const volumeName = `${namespace}-${name}`;
  await cluster.client.create(PersistentVolume, {
    metadata: { name: volumeName },
    spec: { ...SHAPE, capacity: SIZE, csi: { driver: namespace, volumeHandle: name }, ...spec },
  });
  return addClaim(name, { volumeName, storageClassName: '' });
}

const addPod = (name: string, claimName: string, spec = {}) =>
  cluster.client.create(Pod, {
    metadata: { namespace, name },
    spec: {
      containers: [
        { name: 'app', image: 'app', volumeMounts: [{ name: 'data', mountPath: '/data' }] },
      ],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
      ...spec,
    },
  });

const unused = async (name: string) => {
  const claim = await cluster.client.get(PersistentVolumeClaim, { namespace, name });
  return findCondition(claim?.status.conditions, 'Unused')?.status;
};

it('1.37 says whether a bound claim is unused, as pods come and end', async () => {
  await addClaim('unbound', { storageClassName: 'none' });
  await addPair('data');
  const kcm = await start('1.37', 'pvc-protection');
  await expect.poll(() => unused('data')).toBe('True');
  const pod = await addPod('unscheduled', 'data');
  await expect.poll(() => unused('data')).toBe('False');
  await cluster.client.patch(Pod, pod, { status: { phase: 'Failed' } }, { subresource: 'status' });
  await expect.poll(() => unused('data')).toBe('True');
  expect(await unused('unbound')).toBeUndefined();

  await kcm.stop();
  await addPod('meanwhile', 'data');
  expect(await plan('--controllers=pvc-protection', '--emulated-version=1.36')).toContain(
    'No changes.',
  );
  await start('1.37', 'pvc-protection');
  await expect.poll(() => unused('data')).toBe('False');
});

it('never calls a claim unused whose pod the cache has yet to show', async () => {
  await start('1.37', 'pvc-protection');
  await addPair('first');
  await expect.poll(() => unused('first')).toBe('True');
  onTestFinished(proxy.holdWatches('pods'));
  await addPod('unseen', 'data');
  await addPair('data');
  await expect.poll(() => unused('data')).toBe('False');
});

it('detaches once the driver needs no attachment, and measures both ways', async () => {
  const { client } = cluster;
  const annotations = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  await client.create(Node, { metadata: { name: namespace, annotations } });
  await addPair('data');
  await addPod('app', 'data', { nodeName: namespace });
  const { args, scrape } = await metricsEndpoint();
  await start('1.36', 'attachdetach', ...args);
  const attachment = await waitFor('it', async () => (await client.list(VolumeAttachment))[0]);
  for (const status of [{ attachError: { message: 'busy' } }, { attached: true }])
    await client.patch(VolumeAttachment, attachment, { status }, { subresource: 'status' });
  const listed = async () =>
    (await client.get(Node, { name: namespace }))?.status.volumesAttached ?? [];
  await expect.poll(listed).toHaveLength(1);
  const plugin = `kubernetes.io/csi:${namespace}`;
  expect(await scrape()).toEqual(
    expect.arrayContaining([
      `storage_count_attachable_volumes_in_use{node="${namespace}",volume_plugin="${plugin}"} 1`,
      `pv_collector_total_pv_count{plugin_name="${plugin}",volume_mode="Filesystem"} 1`,
    ]),
  );

  await client.create(CSIDriver, {
    metadata: { name: namespace },
    spec: { attachRequired: false },
  });
  await expect.poll(() => client.list(VolumeAttachment)).toEqual([]);
  expect(await listed()).toEqual([]);
  const counted = (operation: string, status: string) =>
    `storage_operation_duration_seconds_count{volume_plugin="${plugin}",operation_name="volume_${operation}",status="${status}",migrated="false"} 1`;
  await expect
    .poll(async () =>
      (await scrape()).filter((line) =>
        line.startsWith('storage_operation_duration_seconds_count'),
      ),
    )
    .toEqual([
      counted('attach', 'fail-unknown'),
      counted('attach', 'success'),
      counted('detach', 'success'),
    ]);
});

it('counts default classes that come late, provisioning, and a volume that nothing deletes', async () => {
  const { client } = cluster;
  const { args, scrape } = await metricsEndpoint();
  const late = await addClaim('late');
  const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
  await client.create(StorageClass, {
    metadata: { name: namespace, annotations },
    provisioner: 'a.io',
  });
  const claimRef = { namespace, name: 'gone', uid: 'gone' };
  const spec = { ...SHAPE, capacity: SIZE, nfs: { server: 'files', path: '/' } };
  await client.create(PersistentVolume, {
    metadata: { name: `${namespace}-released` },
    spec: { ...spec, claimRef, persistentVolumeReclaimPolicy: 'Delete' },
  });
  await start('1.36', 'pv-protection', ...args);
  await waitFor(
    'the request',
    async () => (await client.get(PersistentVolumeClaim, late.metadata))?.metadata.annotations,
  );
  await client.create(PersistentVolume, {
    metadata: { name: `${namespace}-made` },
    spec: { ...spec, storageClassName: namespace },
  });
  await expect
    .poll(scrape)
    .toEqual(
      expect.arrayContaining([
        'retroactive_storageclass_total 1',
        'retroactive_storageclass_errors_total 0',
        'volume_operation_total_seconds_count{plugin_name="a.io",operation_name="provision"} 1',
        'volume_operation_errors_total{plugin_name="N/A",operation_name="delete"} 1',
      ]),
    );
});

it('1.37 takes a pod with no SELinux label to relabel recursively', async () => {
  await cluster.client.create(CSIDriver, {
    metadata: { name: namespace },
    spec: { seLinuxMount: true },
  });
  await addPair('data');
  await addPod('labelled', 'data', { securityContext: { seLinuxOptions: { level: 's0:c1' } } });
  await addPod('bare', 'data');
  await start('1.37', 'selinux-warning-controller');
  const reasons = async () =>
    (await cluster.client.list(Event, { namespace })).map(({ reason }) => reason);
  await expect.poll(reasons).toContain('SELinuxChangePolicyConflict');
});

it.each([
  ['24', 3],
  ['25', 0],
])('on Kubernetes 1.%s, keeps %i controllers of volumes off', async (minor, count) => {
  onTestFinished(
    proxy.intercept(({ url }) =>
      url.pathname === '/version' ? { json: { major: '1', minor } } : undefined,
    ),
  );
  const shown = await plan(
    '--controllers=attachdetach,persistentvolume-binder,persistentvolume-expander',
  );
  expect(shown).toContain('Behaving as Kubernetes 1.31');
  expect(shown.match(/CSI migration may be off/g) ?? []).toHaveLength(count);
});
