// Each returns its argument, and no copy, when there is nothing to change.
import { annotationOf, type KubeObject } from '@outtree/controller-framework';
import type { PersistentVolume, PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { MigrationAnnotations } from '@outtree/csi-migration';
import { withAnnotations } from '../../../labels.js';
import { PRE_RESIZE_CAPACITY } from '../claims.js';
import { driverForPlugin } from '../migrated-plugins.js';
import { isReservedFor } from './matching.js';
import { BIND_COMPLETED, BOUND_BY_CONTROLLER, IN_TREE_FINALIZER } from './names.js';

const { migratedTo, provisionedBy, storageProvisioner, betaStorageProvisioner } =
  MigrationAnnotations;

function annotated<T extends KubeObject>(object: T, key: string, value: string | undefined): T {
  return annotationOf(object, key) === value ? object : withAnnotations(object, { [key]: value });
}

function marked<T extends KubeObject>(object: T, key: string): T {
  return annotated(object, key, annotationOf(object, key) ?? 'yes');
}

/** Tells a CSI driver's sidecars that a claim made for an in-tree plugin is theirs. */
export function withClaimMigration<C extends PersistentVolumeClaim>(claim: C): C {
  const plugin =
    annotationOf(claim, storageProvisioner) ?? annotationOf(claim, betaStorageProvisioner);
  return plugin === undefined ? claim : annotated(claim, migratedTo, driverForPlugin(plugin));
}

/** The same for a volume, which also loses the finalizer of the plugin that will not delete it. */
export function withVolumeMigration<V extends PersistentVolume>(volume: V): V {
  const plugin = annotationOf(volume, provisionedBy);
  if (plugin === undefined) return volume;
  const driver = driverForPlugin(plugin);
  const migrated = annotated(volume, migratedTo, driver);
  if (!driver || !volume.metadata.finalizers?.includes(IN_TREE_FINALIZER)) return migrated;
  const finalizers = volume.metadata.finalizers.filter((name) => name !== IN_TREE_FINALIZER);
  return { ...migrated, metadata: { ...migrated.metadata, finalizers } };
}

export function withProvisioner<C extends PersistentVolumeClaim>(claim: C, name: string): C {
  if (annotationOf(claim, storageProvisioner) === name) return claim;
  const asked = annotated(annotated(claim, storageProvisioner, name), betaStorageProvisioner, name);
  return withClaimMigration(asked);
}

export function boundToClaim<V extends PersistentVolume>(
  volume: V,
  claim: PersistentVolumeClaim,
): V {
  const { namespace, name, uid, resourceVersion } = claim.metadata;
  const wasReserved = isReservedFor(volume, claim);
  if (wasReserved && volume.spec.claimRef?.uid) return volume;
  const { apiVersion, kind } = claim;
  const claimRef = { apiVersion, kind, namespace, name, uid, resourceVersion };
  const bound = { ...volume, spec: { ...volume.spec, claimRef } };
  return wasReserved ? bound : marked(bound, BOUND_BY_CONTROLLER);
}

export function boundToVolume<C extends PersistentVolumeClaim>(claim: C, volumeName: string): C {
  const bound =
    claim.spec.volumeName === volumeName
      ? claim
      : marked({ ...claim, spec: { ...claim.spec, volumeName } }, BOUND_BY_CONTROLLER);
  return marked(bound, BIND_COMPLETED);
}

/** A reservation that a person made stays. */
export function unbound<V extends PersistentVolume>(volume: V): V {
  const isOurs = annotationOf(volume, BOUND_BY_CONTROLLER) !== undefined;
  const claimRef = isOurs ? undefined : { ...volume.spec.claimRef, uid: undefined };
  return annotated(
    { ...volume, spec: { ...volume.spec, claimRef } },
    BOUND_BY_CONTROLLER,
    undefined,
  );
}

/** Once the claim is Bound, its capacity and attributes class are a resizer's to change. */
export function boundStatus(
  { status }: PersistentVolumeClaim,
  volume: PersistentVolume,
): PersistentVolumeClaim['status'] {
  const { accessModes, capacity, volumeAttributesClassName } = volume.spec;
  if (status.phase === 'Bound') return { ...status, accessModes };
  const storage = annotationOf(volume, PRE_RESIZE_CAPACITY);
  return {
    ...status,
    phase: 'Bound',
    accessModes,
    capacity: storage ? { ...capacity, storage } : capacity,
    ...(status.phase === 'Pending' && {
      currentVolumeAttributesClassName: volumeAttributesClassName,
    }),
  };
}

export function unboundStatus(
  { status }: PersistentVolumeClaim,
  phase: 'Pending' | 'Lost',
): PersistentVolumeClaim['status'] {
  return {
    ...status,
    phase,
    accessModes: undefined,
    capacity: undefined,
    currentVolumeAttributesClassName: undefined,
  };
}
