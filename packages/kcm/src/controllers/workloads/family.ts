import {
  type Claim,
  claimChildren,
  type Client,
  compareText,
  controllerIn,
  controllerKey,
  controllerOf,
  findCondition,
  isDeleting,
  isEqual,
  keyOf,
  type Kind,
  type KubeObject,
  type LabelSelector,
  type Store,
} from '@outtree/controller-framework';
import type { PodView } from '../../views/pods.js';

interface Selecting extends KubeObject {
  readonly spec: { readonly selector?: LabelSelector };
}

export function selectorOf({ spec }: Selecting): LabelSelector {
  return spec.selector ?? {};
}

/** `claimChildren` by the workload's own selector. */
export function claim<T extends KubeObject>(
  client: Client,
  ownerKind: Kind,
  owner: Selecting,
  children: Claim<T>['children'],
  further?: Pick<Claim<T>, 'belongs' | 'finalizer'>,
): Promise<T[]> {
  const selector = selectorOf(owner);
  return claimChildren(client, { owner, ownerKind, children, selector, ...further });
}

/** For `watches`: maps a child to its controller, and an orphan to those that may adopt it. */
export function claimantsIn<T extends KubeObject>(
  owners: Store<T>,
  selectorOfOwner: (owner: T) => LabelSelector,
): (child: KubeObject) => string | string[] | undefined {
  return (child) => {
    if (!controllerOf(child)) return owners.selecting(child, selectorOfOwner).map(keyOf);
    const owner = controllerIn(owners, child);
    return owner ? keyOf(owner) : controllerKey(child, owners.kind);
  };
}

/** Whether an update of a pod can change what its workload does or reports. */
export function podChanged(before: PodView, after: PodView): boolean {
  const [was, is] = [before, after].map(({ status }) => findCondition(status.conditions, 'Ready'));
  return (
    before.status.phase !== after.status.phase ||
    (was?.status === 'True' && was.lastTransitionTime) !==
      (is?.status === 'True' && is.lastTransitionTime) ||
    isDeleting(before) !== isDeleting(after) ||
    !isEqual(before.metadata.labels, after.metadata.labels) ||
    !isEqual(before.metadata.ownerReferences, after.metadata.ownerReferences)
  );
}

export function olderFirst({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  return compareText(a.creationTimestamp, b.creationTimestamp) || compareText(a.name, b.name);
}

/** A count for a status field that the API server leaves out when it is zero. */
export function unlessZero(count: number): number | undefined {
  return count === 0 ? undefined : count;
}
