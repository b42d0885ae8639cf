import {
  annotationOf,
  controllerOf,
  isDeleting,
  keyOf,
  type Store,
} from '@outtree/controller-framework';
import type { PodSpec } from '@outtree/controller-framework/kinds';
import type { ResourceClaim } from '../../kinds.js';
import { remembering } from '../../views/remembering.js';
import { isPodFinished, type PodView } from '../../views/pods.js';

export type PodClaim = NonNullable<PodSpec['resourceClaims']>[number];
type Consumer = NonNullable<ResourceClaim['status']['reservedFor']>[number];

export function recordOf(
  { status }: PodView,
  { name }: PodClaim,
): { readonly resourceClaimName?: string } | undefined {
  return recordsIn(status).get(name);
}

const recordsIn = remembering(
  ({ resourceClaimStatuses: records }: PodView['status']) =>
    new Map(records?.map((record) => [record.name, record])),
);

/** The key of the claim behind one entry of a pod, unless that is yet to be made. */
export function claimKeyOf(pod: PodView, entry: PodClaim): string | undefined {
  const name = entry.resourceClaimName ?? recordOf(pod, entry)?.resourceClaimName;
  return name && keyOf({ namespace: pod.metadata.namespace, name });
}

/** For `pods.index`. */
export function claimKeysOf(pod: PodView): string[] | undefined {
  return pod.spec.resourceClaims?.flatMap((entry) => claimKeyOf(pod, entry) ?? []);
}

/** A claim from a template counts only while the pod owns it. */
export function mayUse(pod: PodView, entry: PodClaim, claim: ResourceClaim): boolean {
  return Boolean(entry.resourceClaimName) || controllerOf(claim)?.uid === pod.metadata.uid;
}

/** The claims behind the pod's entries, as far as they exist and it may use them. */
export function claimsOf<C extends ResourceClaim>(pod: PodView, claims: Store<C>): C[] {
  return (pod.spec.resourceClaims ?? []).flatMap((entry) => {
    const claim = claims.get(claimKeyOf(pod, entry) ?? '');
    return claim && mayUse(pod, entry, claim) ? [claim] : [];
  });
}

/** The scheduler makes such a claim, owned by the pod, for its containers' extended resources. */
export function isForExtendedResources(claim: ResourceClaim): boolean {
  return annotationOf(claim, 'resource.kubernetes.io/extended-resource-claim') === 'true';
}

export function isReservedFor({ status }: ResourceClaim, pod: PodView): boolean {
  return status.reservedFor?.some(({ uid }) => uid === pod.metadata.uid) ?? false;
}

export function isPod({ apiGroup, resource }: Consumer): boolean {
  return !apiGroup && resource === 'pods';
}

/** None of its containers runs, or ever will. */
export function isDone(pod: PodView): boolean {
  return isPodFinished(pod) || (isDeleting(pod) && !pod.spec.nodeName);
}
