import { isDeleting, type Kind } from '@outtree/controller-framework';
import {
  CSINode,
  Event,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  FakeClock,
  startApiProxy,
  borrowCluster,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { metricsEndpoint, runKcmOn } from './support.js';

const DRIVER = 'ebs.csi.aws.com';
const CONTROLLERS = '--controllers=attachdetach,persistentvolume-binder,pvc-protection';

let cluster: TestCluster;
let proxy: ApiProxy;
let namespace: string;

beforeAll(async () => {
  cluster = await borrowCluster();
  proxy = await startApiProxy(cluster);
  return () => cluster.stop();
});
beforeEach(async () => {
  namespace = await cluster.createNamespace('t');
});

function start(args: string[] = [], clock?: FakeClock) {
  const kubeconfig = `--kubeconfig=${proxy.kubeconfigFor()}`;
  return runKcmOn(cluster, { args: [kubeconfig, CONTROLLERS, ...args], clock });
}

const scoped = (name: string) => `${namespace}-${name}`;
const handle = () => `vol-${namespace}`;
const csiName = () => `kubernetes.io/csi/${DRIVER}^${handle()}`;
const inTreeName = () => `kubernetes.io/aws-ebs/aws://eu-west-2a/${handle()}`;
const sources = {
  CSI: () => ({ csi: { driver: DRIVER, volumeHandle: handle() } }),
  'in-tree': () => ({ awsElasticBlockStore: { volumeID: `aws://eu-west-2a/${handle()}` } }),
};
const nameIn = (kind: Kind, name: string) =>
  kind.namespaced ? { namespace, name } : { name: scoped(name) };
const read = <T extends Pod | Node | PersistentVolume | PersistentVolumeClaim>(
  kind: Kind<T>,
  name: string,
) => waitFor(name, () => cluster.client.get(kind, nameIn(kind, name)));

async function remove(kind: Kind, name: string) {
  const object = await cluster.client.get(kind, nameIn(kind, name));
  if (object) await cluster.client.delete(kind, object, { gracePeriodSeconds: 0 });
}

async function addNode(name: string, status = {}) {
  const annotations = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  const conditions = [{ type: 'Ready', status: 'True' }];
  await cluster.client.create(Node, {
    metadata: { name: scoped(name), annotations },
    status: { conditions, ...status },
  });
}

async function setStatus(node: string, status: object) {
  await cluster.client.patch(Node, await read(Node, node), { status }, { subresource: 'status' });
}

const shape = () => ({ accessModes: ['ReadWriteOnce'], storageClassName: namespace });
const addVolume = (name: string, spec: object) =>
  cluster.client.create(PersistentVolume, {
    metadata: { name: scoped(name) },
    spec: { ...shape(), capacity: { storage: '1Gi' }, ...spec },
  });
const addClaim = (name: string) =>
  cluster.client.create(PersistentVolumeClaim, {
    metadata: { namespace, name },
    spec: { ...shape(), resources: { requests: { storage: '1Gi' } } },
  });
const untilPhase = (
  kind: Kind<PersistentVolume | PersistentVolumeClaim>,
  name: string,
  phase: string,
) => waitFor(`${name} to be ${phase}`, async () => (await read(kind, name)).status.phase === phase);

async function addPair(name: string, spec: object) {
  await addVolume(name, spec);
  await addClaim(name);
  await untilPhase(PersistentVolumeClaim, name, 'Bound');
}

const addPod = (name: string, node: string, claimName = 'data') =>
  cluster.client.create(Pod, {
    metadata: { namespace, name },
    spec: {
      nodeName: scoped(node),
      containers: [{ name: 'app', image: 'app' }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }],
    },
  });

const attachments = async () =>
  (await cluster.client.list(VolumeAttachment)).filter(({ spec }) =>
    spec.nodeName.startsWith(namespace),
  );
const listedOn = async (node: string) =>
  (await read(Node, node)).status.volumesAttached?.map(({ name }) => name) ?? [];
const eventsOf = async (name: string, reason: string) =>
  (await cluster.client.list(Event, { namespace })).filter(
    (event) => event.involvedObject.name === name && event.reason === reason,
  );
const untilEvent = (name: string, reason: string, words = '') =>
  waitFor(reason, async () =>
    (await eventsOf(name, reason)).find(({ message }) => message?.includes(words)),
  );

async function report(status: object) {
  const attachment = await waitFor('an attachment', async () => (await attachments())[0]);
  await cluster.client.patch(VolumeAttachment, attachment, {
    metadata: { finalizers: ['a.io/held'] },
  });
  return cluster.client.patch(VolumeAttachment, attachment, { status }, { subresource: 'status' });
}

/** Pod `first` on Node `a` has the volume mounted. */
async function mounted(source: object = sources.CSI()) {
  await addNode('a');
  await addPair('data', source);
  await addPod('first', 'a');
  const attachment = await report({ attached: true });
  await expect.poll(() => listedOn('a')).toEqual([csiName()]);
  await setStatus('a', { volumesInUse: [csiName()] });
  return attachment;
}

const deletions = async () => (await attachments()).map(isDeleting);

describe('attach and detach', () => {
  it.each(['CSI', 'in-tree'] as const)(
    'releases a %s volume from a Node that was removed while kcm was down',
    async (form) => {
      const running = start();
      await cluster.client.create(CSINode, {
        metadata: { name: scoped('a') },
        spec: { drivers: [] },
      });
      const old = await mounted(sources[form]());
      await running.stop();
      for (const [kind, name] of [
        [Pod, 'first'],
        [Node, 'a'],
        [CSINode, 'a'],
      ] as const)
        await remove(kind, name);
      await addNode('b');
      await addPod('second', 'b');

      start();
      await expect.poll(deletions).toEqual([true]);
      await untilEvent('second', 'FailedAttachVolume');
      expect(await deletions()).toEqual([true]);
      await cluster.client.patch(VolumeAttachment, old, { metadata: { finalizers: null } });
      expect((await report({ attached: true })).spec.nodeName).toBe(scoped('b'));
      await expect.poll(() => listedOn('b')).toEqual([csiName()]);
    },
  );

  it('takes the in-tree and CSI names for one volume, and leaves its release to the cloud', async () => {
    const volumesAttached = [{ name: inTreeName(), devicePath: '/dev/xvdba' }];
    await addNode('a', { volumesAttached, volumesInUse: [inTreeName()] });
    await addNode('b');
    await addPod('first', 'a');
    await addPod('second', 'b');
    start();
    await addPair('data', sources['in-tree']());
    await untilEvent('second', 'FailedAttachVolume', 'uses it');
    await remove(Pod, 'first');
    await setStatus('a', { volumesInUse: [] });
    await untilEvent('second', 'FailedAttachVolume', 'ccm migrate check --fix');
    expect([await listedOn('a'), await attachments()]).toEqual([[inTreeName()], []]);

    await setStatus('a', { volumesAttached: [] });
    expect((await report({ attached: true })).spec.nodeName).toBe(scoped('b'));
  });

  it('forces a mounted volume off a dead Node after six minutes', async () => {
    const clock = new FakeClock();
    start([], clock);
    await mounted();
    await addNode('b');
    await addPod('second', 'b');
    await setStatus('a', { conditions: [{ type: 'Ready', status: 'Unknown' }] });
    await remove(Pod, 'first');
    await untilEvent('second', 'FailedAttachVolume', 'out-of-service');
    expect(await deletions()).toEqual([false]);
    clock.advance(6 * 60_000);
    await expect.poll(deletions).toEqual([true]);
    expect(await listedOn('a')).toEqual([]);
  });

  it('does not detach on the word of a cache that missed the mount', async () => {
    start();
    await addNode('a');
    await addPair('data', sources.CSI());
    await addPod('first', 'a');
    await report({ attached: true });
    await untilEvent('first', 'SuccessfulAttachVolume');
    const release = proxy.holdWatches('nodes');
    onTestFinished(release);
    await setStatus('a', { volumesInUse: [csiName()] });
    await addNode('b');
    const seen = proxy.requests.length;
    await remove(Pod, 'first');
    await waitFor('a live read', () =>
      proxy.requests.slice(seen).some(({ verb, name }) => verb === 'get' && name === scoped('a')),
    );
    release();
    await addPod('second', 'b');
    await untilEvent('second', 'FailedAttachVolume');
    expect([await deletions(), await listedOn('a')]).toEqual([[false], [csiName()]]);
  });

  it('raises one event for a failure that the driver repeats, and counts the volume', async () => {
    const { args, scrape } = await metricsEndpoint();
    start(args);
    await addNode('a');
    await addPair('data', sources.CSI());
    await addPod('first', 'a');
    for (const second of [1, 2, 3])
      await report({
        attachError: { message: 'VolumeInUse', time: `2026-01-01T00:00:0${second}Z` },
      });
    await report({ attached: true, attachError: null });
    await untilEvent('first', 'SuccessfulAttachVolume');
    expect(await eventsOf('first', 'FailedAttachVolume')).toMatchObject([
      { count: 1, message: expect.stringMatching(/VolumeInUse.*ccm migrate check/) as string },
    ]);

    await addClaim('waiting');
    await expect
      .poll(scrape)
      .toContainEqual(
        expect.stringContaining(`pv_collector_unbound_pvc_count{namespace="${namespace}"`),
      );
    expect((await scrape()).join()).toMatch(
      /attachdetach_controller_total_volumes\{plugin_name="kubernetes.io\/csi:ebs.csi.aws.com",state="actual_state_of_world"\} [1-9]/,
    );
  });
});

describe('binding', () => {
  const nfs = { nfs: { server: 'files', path: '/' } };

  it('gives each of a burst of claims a volume of its own', async () => {
    const names = Array.from({ length: 12 }, (_, index) => `n${index}`);
    await Promise.all(names.flatMap((name) => [addVolume(name, nfs), addClaim(name)]));
    start();
    for (const name of names) await untilPhase(PersistentVolumeClaim, name, 'Bound');
    const claims = await cluster.client.list(PersistentVolumeClaim, { namespace });
    expect(new Set(claims.map(({ spec }) => spec.volumeName)).size).toBe(names.length);
  });

  it('offers a volume again when the claim that was taking it fails and goes', async () => {
    const clock = new FakeClock(Date.now());
    start([], clock);
    await addVolume('data', sources.CSI());
    await untilPhase(PersistentVolume, 'data', 'Available');
    let refuse: (() => void) | undefined;
    const refusal = new Promise<{ status: number }>((resolve) => {
      refuse = () => resolve({ status: 403 });
    });
    const takesVolume = ({ resource, body }: { resource: string; body: string }) =>
      resource === 'persistentvolumes' && body.includes('"name":"doomed"');
    onTestFinished(proxy.intercept((request) => (takesVolume(request) ? refusal : undefined)));
    await addClaim('doomed');
    await waitFor('the first write of the binding', () => proxy.requests.some(takesVolume));
    await addClaim('patient');
    await untilEvent('patient', 'ProvisioningFailed');

    await remove(PersistentVolumeClaim, 'doomed');
    refuse?.();
    await waitFor('the other claim to be bound', async () => {
      clock.advance(1000);
      return (await read(PersistentVolumeClaim, 'patient')).status.phase === 'Bound';
    });
    expect((await read(PersistentVolume, 'data')).spec.claimRef?.name).toBe('patient');
  });

  it('does not release a volume whose claim the cache has yet to show', async () => {
    start();
    await addPair('warm', nfs);
    onTestFinished(proxy.holdWatches('persistentvolumeclaims'));
    const { uid } = (await addClaim('data')).metadata;
    const claim = await read(PersistentVolumeClaim, 'data');
    await cluster.client.patch(PersistentVolumeClaim, claim, {
      spec: { volumeName: scoped('data') },
    });
    await addVolume('data', { ...nfs, claimRef: { namespace, name: 'data', uid } });
    await expect
      .poll(async () => (await read(PersistentVolume, 'data')).status.phase)
      .not.toBe('Pending');
    expect((await read(PersistentVolume, 'data')).status.phase).toBe('Bound');
  });

  it('keeps a claim for a pod that the cache has yet to show', async () => {
    start();
    await addPair('data', nfs);
    await addPair('unused', nfs);
    onTestFinished(proxy.holdWatches('pods'));
    await addPod('first', 'a');
    for (const name of ['data', 'unused']) await remove(PersistentVolumeClaim, name);
    await untilPhase(PersistentVolume, 'unused', 'Released');
    expect(isDeleting(await read(PersistentVolumeClaim, 'data'))).toBe(true);
  });

  it('tries a failed recycling again, and picks it up after a restart', async () => {
    const clock = new FakeClock();
    const running = start([], clock);
    await addPair('data', { ...nfs, persistentVolumeReclaimPolicy: 'Recycle' });
    await remove(PersistentVolumeClaim, 'data');
    const recycler = () =>
      cluster.client.get(Pod, { namespace: 'default', name: `recycler-for-${scoped('data')}` });
    const end = (pod: Pod, phase: string) =>
      cluster.client.patch(Pod, pod, { status: { phase } }, { subresource: 'status' });
    const failed = await end(await waitFor('a recycler', recycler), 'Failed');
    await untilPhase(PersistentVolume, 'data', 'Failed');
    clock.advance(61_000);
    const second = await waitFor('another', async () => {
      const pod = await recycler();
      return pod?.metadata.uid !== failed.metadata.uid && pod;
    });
    await running.stop();
    await end(second, 'Succeeded');
    start();
    await untilPhase(PersistentVolume, 'data', 'Available');
    await expect.poll(recycler).toBeUndefined();
  });
});
