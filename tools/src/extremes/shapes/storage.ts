import {
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
} from '@outtree/controller-framework/kinds';
import { CLAIM_SPEC, CONTAINER, pod, QUANTITIES, times, volumeSpec } from '../parts.js';
import type { Shape } from '../shape.js';

export const storageShapes: readonly Shape[] = [
  {
    name: 'a pod that mounts many inline disks',
    largest: 10_000,
    make: ({ add, size, namespace }) =>
      add(
        Pod,
        pod({
          nodeName: 'none',
          volumes: times(size, (name) => ({ name, fc: { wwids: [namespace + name] } })),
          containers: [
            {
              ...CONTAINER,
              volumeMounts: times(size, (name) => ({ name, mountPath: `/${name}` })),
            },
          ],
        }),
      ),
  },
  {
    name: 'a pod that names many claims',
    largest: 20_000,
    make: ({ add, size }) =>
      add(
        Pod,
        pod({
          volumes: times(size, (name) => ({ name, persistentVolumeClaim: { claimName: name } })),
        }),
      ),
  },
  {
    name: 'a Node with many volumes in use',
    largest: 10_000,
    cloud: true,
    make({ add, size, namespace }) {
      const disks = times(size, (name) => `kubernetes.io/fc/[${namespace}${name}]`);
      const metadata = {
        annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
      };
      return add(Node, {
        metadata,
        status: {
          volumesInUse: disks,
          volumesAttached: disks.map((name) => ({ name, devicePath: '' })),
        },
      });
    },
  },
  {
    name: 'a claim and a volume that repeat their access modes',
    largest: 50_000,
    async make({ add, size, namespace: storageClassName }) {
      const repeated = (mode: string): string[] => times(size, () => mode);
      await add(PersistentVolume, {
        spec: volumeSpec({
          storageClassName,
          accessModes: [...repeated('ReadWriteMany'), 'ReadWriteOnce'],
        }),
      });
      await add(PersistentVolumeClaim, {
        spec: { ...CLAIM_SPEC, storageClassName, accessModes: repeated('ReadWriteOnce') },
      });
    },
  },
  {
    name: 'claims and volumes with the ends of quantity',
    async make({ add, namespace: storageClassName }) {
      // The API server takes 400 nines for a negative capacity.
      const sizes = QUANTITIES.filter(({ length }) => length < 400);
      for (const storage of sizes)
        await add(PersistentVolume, {
          spec: volumeSpec({ storageClassName, capacity: { storage } }),
        });
      for (const storage of sizes)
        await add(PersistentVolumeClaim, {
          spec: { ...CLAIM_SPEC, storageClassName, resources: { requests: { storage } } },
        });
    },
  },
];
