import { isEquivalent, labelOf, type StringMap } from '@outtree/controller-framework';
import type { Endpoints, EndpointSlice, Service } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import { isLeaderLock, TRIGGER_TIME } from '../members.js';
import { type Group, planSlices, type SlicePlan } from './packing.js';

const NOT_MIRRORED = {
  [TRIGGER_TIME]: undefined,
  'kubectl.kubernetes.io/last-applied-configuration': undefined,
};

export function lacksSelector(service: Service | undefined): boolean {
  return service !== undefined && !service.spec.selector;
}

/** If not, the slices that mirror it are deleted. */
export function isMirrored(endpoints: Endpoints, service: Service | undefined): boolean {
  return (
    lacksSelector(service) &&
    labelOf(endpoints, 'endpointslice.kubernetes.io/skip-mirror') !== 'true' &&
    !isLeaderLock(endpoints)
  );
}

interface Mirror {
  readonly groups: readonly Group[];
  readonly labels: StringMap;
  readonly capacity: number;
}

export function planMirror<S extends EndpointSlice>(
  owner: Endpoints,
  slices: readonly S[],
  { groups, labels, capacity }: Mirror,
): { plan: SlicePlan<S>; annotations: StringMap } {
  const annotations = withEntries(owner.metadata.annotations, NOT_MIRRORED);
  const plan = planSlices(slices, groups, {
    ownerUid: owner.metadata.uid,
    capacity,
    hasRightMetadata: ({ metadata }) =>
      isEquivalent(metadata.labels, labels) && isEquivalent(metadata.annotations, annotations),
  });
  return { plan, annotations };
}
