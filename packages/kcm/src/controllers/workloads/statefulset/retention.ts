import {
  controlledBy,
  groupOf,
  isEqual,
  type KubeObject,
  type OwnerReference,
} from '@outtree/controller-framework';
import type { StatefulSet } from '@outtree/controller-framework/kinds';
import { isWanted, podName } from './identity.js';

/** One ordinal of a set, with its pod if that exists. */
export interface Slot {
  readonly set: StatefulSet;
  readonly ordinal: number;
  readonly pod?: KubeObject;
}

interface Retention {
  /** The claim's new owners. Absent if they are right, or not ours to change. */
  readonly owners?: readonly OwnerReference[];
  /** Something else controls the claim, so the policy cannot apply to it. */
  readonly conflict?: boolean;
  /** It goes with an earlier pod of this name, so a new pod must wait for a new claim. */
  readonly doomed?: boolean;
}

/** The garbage collector deletes a claim together with this owner. */
export function retentionOwners({ set, ordinal, pod }: Slot): OwnerReference[] {
  const { whenDeleted, whenScaled } = set.spec.persistentVolumeClaimRetentionPolicy ?? {};
  if (whenScaled === 'Delete' && pod && !isWanted(set, ordinal)) return [controlledBy(pod)];
  return whenDeleted === 'Delete' ? [controlledBy(set)] : [];
}

export function retentionOf(slot: Slot, claim: KubeObject): Retention {
  const { set, ordinal, pod } = slot;
  const { whenDeleted, whenScaled } = set.spec.persistentVolumeClaimRetentionPolicy ?? {};
  const namesPod = ({ apiVersion, kind, name }: OwnerReference): boolean =>
    apiVersion === 'v1' && kind === 'Pod' && name === podName(set, ordinal);
  const namesSet = ({ apiVersion, kind, name }: OwnerReference): boolean =>
    groupOf(apiVersion) === 'apps' && kind === 'StatefulSet' && name === set.metadata.name;
  const references = claim.metadata.ownerReferences ?? [];
  const ours = references.filter((each) => namesPod(each) || namesSet(each));
  const others = references.filter((each) => !namesPod(each) && !namesSet(each));

  const namesakes = ours.filter(({ uid }) => uid !== set.metadata.uid && uid !== pod?.metadata.uid);
  if (namesakes.length > 0) {
    const doomed = whenScaled === 'Delete' && namesakes.some(namesPod);
    return { doomed };
  }
  const deletes = whenDeleted === 'Delete' || whenScaled === 'Delete';
  const conflict = deletes && others.some(({ controller }) => controller);
  const wanted = conflict ? [] : retentionOwners(slot);
  const links = (list: readonly OwnerReference[]): unknown =>
    list.map(({ uid, controller }) => [uid, controller]);
  return {
    conflict,
    owners: isEqual(links(ours), links(wanted)) ? undefined : [...others, ...wanted],
  };
}
