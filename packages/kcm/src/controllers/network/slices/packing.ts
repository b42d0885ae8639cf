import { controllerOf, groupBy, isEquivalent } from '@outtree/controller-framework';
import type { EndpointSlice } from '@outtree/controller-framework/kinds';
import { type Port, portsKey } from '../ports.js';

export type Endpoint = EndpointSlice['endpoints'][number];

/** Endpoints that may share a slice. Each group gets at least one, even if it is empty. */
export interface Group {
  readonly addressType: string;
  readonly ports: readonly Port[];
  readonly endpoints: readonly Endpoint[];
}

export interface SlicePlan<S> {
  readonly create: Group[];
  readonly update: { readonly slice: S; readonly content: Group }[];
  readonly remove: S[];
  /** How many endpoints each of these befell. */
  readonly tally: { added: number; updated: number; removed: number };
}

interface Packing {
  readonly ownerUid: string;
  readonly capacity: number;
  readonly hasRightMetadata: (slice: EndpointSlice) => boolean;
}

interface Bin<S> {
  readonly slice?: S;
  readonly endpoints: Endpoint[];
  changed: boolean;
}

/** The server sends `null` for none. */
export function endpointsIn(slice: {
  readonly endpoints: readonly Endpoint[] | null;
}): readonly Endpoint[] {
  return slice.endpoints ?? [];
}

export function endpointKey({ addresses, targetRef }: Endpoint): string {
  return `${addresses[0] ?? ''} ${targetRef?.uid ?? ''}`;
}

/** Touches as few slices as it can, because every write goes out to every node. */
export function planSlices<S extends EndpointSlice>(
  existing: readonly S[],
  groups: readonly Group[],
  packing: Packing,
): SlicePlan<S> {
  const plan: SlicePlan<S> = {
    create: [],
    update: [],
    remove: [],
    tally: { added: 0, updated: 0, removed: 0 },
  };
  const isOwned = (slice: S): boolean => controllerOf(slice)?.uid === packing.ownerUid;
  const keyOf = ({ addressType, ports }: Group | S): string => `${addressType} ${portsKey(ports)}`;
  const unclaimed = groupBy(existing, (slice) => (isOwned(slice) ? keyOf(slice) : ''));
  const fresh: Group[] = [];
  for (const group of groups) {
    const bins = fill(unclaimed.get(keyOf(group)) ?? [], group, packing, plan.tally);
    unclaimed.delete(keyOf(group));
    for (const [position, { slice, endpoints, changed }] of bins.entries()) {
      const content = { ...group, endpoints };
      const isPlaceholder = group.endpoints.length === 0 && position === 0;
      if (!slice) fresh.push(content);
      else if (endpoints.length === 0 && !isPlaceholder) plan.remove.push(slice);
      else if (changed) plan.update.push({ slice, content });
    }
  }
  for (const slice of [...unclaimed.values()].flat()) {
    plan.remove.push(slice);
    plan.tally.removed += endpointsIn(slice).length;
  }
  // One update does the work of a create and a delete.
  for (const content of fresh) {
    const spare = plan.remove.findIndex(
      (slice) => isOwned(slice) && slice.addressType === content.addressType,
    );
    const [slice] = spare < 0 ? [] : plan.remove.splice(spare, 1);
    if (slice) plan.update.push({ slice, content });
    else plan.create.push(content);
  }
  return plan;
}

function fill<S extends EndpointSlice>(
  slices: readonly S[],
  group: Group,
  { capacity, hasRightMetadata }: Packing,
  tally: SlicePlan<S>['tally'],
): Bin<S>[] {
  const unplaced = new Map(group.endpoints.map((endpoint) => [endpointKey(endpoint), endpoint]));
  const bins = slices.map((slice) => {
    const bin: Bin<S> = { slice, endpoints: [], changed: !hasRightMetadata(slice) };
    for (const held of endpointsIn(slice)) {
      const key = endpointKey(held);
      const wanted = unplaced.get(key);
      unplaced.delete(key);
      if (wanted) bin.endpoints.push(wanted);
      if (wanted && isEquivalent(held, wanted)) continue;
      bin.changed = true;
      tally[wanted ? 'updated' : 'removed']++;
    }
    return bin;
  });
  const rest = [...unplaced.values()];
  tally.added += rest.length;
  bins.sort((a, b) => b.endpoints.length - a.endpoints.length);
  for (const { changed, endpoints } of bins)
    if (changed) endpoints.push(...rest.splice(0, capacity - endpoints.length));
  while (rest.length > 0 || bins.length === 0) {
    const roomy = bins.find(({ endpoints }) => endpoints.length + rest.length <= capacity);
    const bin = roomy ?? { endpoints: [], changed: true };
    if (!roomy) bins.push(bin);
    bin.changed = true;
    bin.endpoints.push(...rest.splice(0, capacity));
  }
  return bins;
}
