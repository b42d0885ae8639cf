import { annotationOf } from '@outtree/controller-framework';
import type {
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { driverForPlugin, isInTreePlugin } from '../migrated-plugins.js';
import { normal, type Notice, warning } from '../notices.js';
import {
  classOf,
  defaultClassAmong,
  freeMatch,
  isReservedFor,
  mismatch,
  reservedMatch,
  statedClassOf,
} from './matching.js';
import { BIND_COMPLETED, SELECTED_NODE } from './names.js';

export type ClaimDecision<V> =
  | { readonly action: 'bind'; readonly volume: V }
  | { readonly action: 'wait'; readonly notice?: Notice }
  | { readonly action: 'provision'; readonly provisioner: string; readonly notice: Notice }
  | { readonly action: 'assign-class'; readonly className: string }
  | { readonly action: 'lose'; readonly notice: Notice };

interface Offer<V> {
  /** The volumes that are reserved for the claim, and the free ones of its class. */
  readonly volumes: readonly V[];
  readonly classes: readonly StorageClass[];
  /** The name of a pod that uses the claim and has no Node yet. */
  readonly unscheduledPod?: string;
  readonly mayProvision: boolean;
}

export function hasBeenBound(claim: PersistentVolumeClaim): boolean {
  return annotationOf(claim, BIND_COMPLETED) !== undefined;
}

/** For a claim that names its volume or has been bound. `volume` is the one that it names. */
export function decideNamed<V extends PersistentVolume>(
  claim: PersistentVolumeClaim,
  volume: V | undefined,
): ClaimDecision<V> {
  const name = claim.spec.volumeName ?? '';
  if (hasBeenBound(claim)) {
    if (volume && (!volume.spec.claimRef || volume.spec.claimRef.uid === claim.metadata.uid))
      return { action: 'bind', volume };
    const notice = volume
      ? warning(claim, 'ClaimMisbound', `Volume ${name} belongs to another claim; delete this one`)
      : warning(claim, 'ClaimLost', `Volume "${name}" is gone; restore it, or delete this claim`);
    return { action: 'lose', notice };
  }
  if (!volume) return { action: 'wait' };
  if (isReservedFor(volume, claim)) return { action: 'bind', volume };
  if (volume.spec.claimRef) {
    const message = `Volume ${name} belongs to another claim; clear its claimRef, or name another`;
    return { action: 'wait', notice: warning(claim, 'FailedBinding', message) };
  }
  const problem = mismatch(volume, claim);
  if (!problem) return { action: 'bind', volume };
  const message = `Volume ${name} does not fit: ${problem}; change it, or name another`;
  return { action: 'wait', notice: warning(claim, 'VolumeMismatch', message) };
}

/** For a claim that takes any volume that fits. */
export function decideOpen<V extends PersistentVolume>(
  claim: PersistentVolumeClaim,
  { volumes, classes, unscheduledPod, mayProvision }: Offer<V>,
): ClaimDecision<V> {
  const className = classOf(claim);
  const storageClass = classes.find(({ metadata }) => metadata.name === className);
  // The scheduler then picks the volume, and reserves it.
  const isDelayed = storageClass?.volumeBindingMode === 'WaitForFirstConsumer';
  const volume =
    reservedMatch(claim, volumes) ?? (isDelayed ? undefined : freeMatch(claim, volumes));
  if (volume) return { action: 'bind', volume };

  const fallback = statedClassOf(claim) === undefined && defaultClassAmong(classes);
  if (fallback) return { action: 'assign-class', className: fallback.metadata.name };
  if (isDelayed && annotationOf(claim, SELECTED_NODE) === undefined) {
    const notice = unscheduledPod
      ? normal(claim, 'WaitForPodScheduled', `Binds once pod ${unscheduledPod} has a Node`)
      : normal(claim, 'WaitForFirstConsumer', 'Binds once a pod uses it');
    return { action: 'wait', notice };
  }
  if (className === '') {
    const message = 'No free volume fits, and the claim has no class; create a volume for it';
    return { action: 'wait', notice: normal(claim, 'FailedBinding', message) };
  }
  return mayProvision ? decideProvisioning(claim, storageClass) : { action: 'wait' };
}

function decideProvisioning(
  claim: PersistentVolumeClaim,
  storageClass: StorageClass | undefined,
): ClaimDecision<never> {
  const failed = (message: string): ClaimDecision<never> => ({
    action: 'wait',
    notice: warning(claim, 'ProvisioningFailed', message),
  });
  if (!storageClass) return failed(`StorageClass ${classOf(claim)} does not exist; create it`);
  const provisioner = driverForPlugin(storageClass.provisioner) ?? storageClass.provisioner;
  if (isInTreePlugin(provisioner))
    return failed(`${provisioner} makes no volumes; create one, or use a class with a CSI driver`);
  const message = `Waiting for ${provisioner} to create a volume; if this lasts, check that it is installed and running`;
  return {
    action: 'provision',
    provisioner,
    notice: normal(claim, 'ExternalProvisioning', message),
  };
}
