import { controlledBy, type Kind, type KubeObject } from '@outtree/controller-framework';
import {
  Deployment,
  Namespace,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { waitFor } from '@outtree/controller-framework/testing';
import { cluster } from '../cluster.js';

export const HOLD = ['example.com/hold'];
export const DRIVER = 'disks.example.com';
export const containers = [{ name: 'main', image: 'shop:2' }];
export const READY = {
  phase: 'Running',
  podIPs: [{ ip: '10.0.0.1' }],
  conditions: [{ type: 'Ready', status: 'True' }],
};

/** The status of a pod whose one container is in this state. */
export function unready(state: object, more: object = {}) {
  const container = {
    ...containers[0],
    imageID: '',
    ready: false,
    restartCount: 0,
    state,
    ...more,
  };
  return {
    ...READY,
    conditions: [{ type: 'Ready', status: 'False' }],
    containerStatuses: [container],
  };
}

export const CRASHING = unready(
  { waiting: { reason: 'CrashLoopBackOff' } },
  { restartCount: 7, lastState: { terminated: { exitCode: 3, reason: 'Error' } } },
);

export function workload(app: string, spec: object = {}, podSpec: object = {}) {
  const template = { metadata: { labels: { app } }, spec: { containers, ...podSpec } };
  return { spec: { selector: { matchLabels: { app } }, template, ...spec } };
}

export function setStatus(kind: Kind, object: KubeObject, status: object) {
  return cluster.client.patch(kind, object, { status } as never, { subresource: 'status' });
}

export function addNode(name: string, ready = 'True', spec: object = {}) {
  const annotations = { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' };
  const message = ready === 'True' ? undefined : 'Kubelet stopped posting node status.';
  const conditions = [{ type: 'Ready', status: ready, message }];
  return cluster.client.create(Node, {
    metadata: { name, annotations },
    spec,
    status: { conditions },
  });
}

export type Place = Awaited<ReturnType<typeof place>>;

/** A new namespace, with short ways to fill it. */
export async function place(namespace: string) {
  const { client } = cluster;
  const self = await client.create(Namespace, { metadata: { name: namespace } });
  const add = <T extends KubeObject>(
    kind: Kind<T>,
    name: string,
    body: object = {},
    metadata: object = {},
  ) =>
    client.create(kind, {
      ...body,
      metadata: { namespace: kind.namespaced ? namespace : undefined, name, ...metadata },
    } as never);
  const pod = async (
    name: string,
    status: object = READY,
    spec: object = {},
    metadata: object = {},
  ) => {
    const made = await add(
      Pod,
      name,
      { spec: { containers, nodeName: 'worker', ...spec } },
      { labels: { app: 'web' }, ...metadata },
    );
    await setStatus(Pod, made, status);
    return made;
  };
  /** Plays the kubelet for the pods that a controller makes. */
  const report = async (app: string, status: object, count = 1) => {
    const pods = await waitFor(`the pods of ${app} in ${namespace}`, async () => {
      const all = await client.list(Pod, { namespace, labelSelector: { matchLabels: { app } } });
      return all.length >= count && all;
    });
    for (const each of pods) await setStatus(Pod, each, status);
  };
  const deployment = (spec: object = {}, podSpec: object = { nodeName: 'worker' }) =>
    add(Deployment, 'web', workload('web', spec, podSpec));
  const claim = (spec: object = {}) =>
    add(PersistentVolumeClaim, 'data', {
      spec: {
        accessModes: ['ReadWriteOnce'],
        resources: { requests: { storage: '1Gi' } },
        ...spec,
      },
    });
  /** The claim `data`, bound to a volume that has the namespace's name. */
  const disk = async () => {
    const csi = { driver: DRIVER, volumeHandle: namespace };
    await add(PersistentVolume, namespace, {
      spec: {
        accessModes: ['ReadWriteOnce'],
        capacity: { storage: '1Gi' },
        csi,
        claimRef: { namespace, name: 'data' },
      },
    });
    const made = await claim({ volumeName: namespace });
    await waitFor(
      'a bound claim',
      async () =>
        (await client.get(PersistentVolumeClaim, made.metadata))?.status.phase === 'Bound',
    );
    return made;
  };
  const attachment = () =>
    waitFor('an attachment', async () =>
      (await client.list(VolumeAttachment)).find(
        ({ spec }) => spec.source.persistentVolumeName === namespace,
      ),
    );
  const ownedBy = (...owners: KubeObject[]) => ({
    ownerReferences: owners.map((owner) => ({ ...controlledBy(owner), controller: false })),
  });
  return { namespace, self, add, pod, report, deployment, claim, disk, attachment, ownedBy };
}

export const usesData = {
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
};
