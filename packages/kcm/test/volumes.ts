import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';

const modes = { accessModes: ['ReadWriteOnce'] };
export const volume = (name: string, spec = {}, metadata = {}, phase = 'Available') =>
  ({
    metadata: { name, uid: `${name}-uid`, ...metadata },
    spec: { ...modes, capacity: { storage: '1Gi' }, ...spec },
    status: { phase },
  }) as unknown as PersistentVolume;
export const claim = (spec = {}, annotations = {}, status = {}) =>
  ({
    metadata: { namespace: 'ns', name: 'data', uid: 'claim-uid', annotations },
    spec: { ...modes, resources: { requests: { storage: '1Gi' } }, ...spec },
    status: { phase: 'Pending', ...status },
  }) as unknown as PersistentVolumeClaim;
export const ref = (uid?: string) => ({ claimRef: { namespace: 'ns', name: 'data', uid } });
export const by = (name: string) => ({ annotations: { 'pv.kubernetes.io/provisioned-by': name } });
