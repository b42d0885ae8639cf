import {
  controlledBy,
  type Draft,
  isDeleting,
  keyOf,
  type KubeObject,
  labelOf,
  type StringMap,
} from '@outtree/controller-framework';
import type { EndpointSlice } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import type { Group } from './packing.js';

const SERVICE_NAME = 'kubernetes.io/service-name';
const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';

export interface Publication {
  readonly owner: KubeObject;
  readonly labels: StringMap;
  readonly annotate: (current: StringMap | undefined) => StringMap;
}

/** Absent for a slice that is not this manager's to change or delete. */
export function serviceKeyOf(slice: EndpointSlice, manager: string): string | undefined {
  const name = labelOf(slice, SERVICE_NAME);
  return name && labelOf(slice, MANAGED_BY) === manager
    ? keyOf({ namespace: slice.metadata.namespace, name })
    : undefined;
}

export function sliceLabels(
  { metadata }: KubeObject,
  manager: string,
  further?: Readonly<Record<string, string | undefined>>,
): StringMap {
  return withEntries(metadata.labels, {
    ...further,
    [SERVICE_NAME]: metadata.name,
    [MANAGED_BY]: manager,
  });
}

/** An owner that is being deleted gets no new slices. */
export function draftSlices(
  contents: readonly Group[],
  { owner, labels, annotate }: Publication,
): Draft<EndpointSlice>[] {
  if (isDeleting(owner)) return [];
  return contents.map((content) => {
    const metadata = {
      namespace: owner.metadata.namespace,
      generateName: `${owner.metadata.name}-`,
      ownerReferences: [controlledBy(owner)],
      labels,
      annotations: annotate(undefined),
    };
    return { metadata, ...bodyOf(content) };
  });
}

export function refilled<S extends EndpointSlice>(
  slice: S,
  content: Group,
  { labels, annotate }: Publication,
): S {
  const metadata = { ...slice.metadata, labels, annotations: annotate(slice.metadata.annotations) };
  return { ...slice, metadata, ...bodyOf(content) };
}

function bodyOf({ addressType, endpoints, ports }: Group): Group {
  const named = ports.map((port) => ({ ...port, name: port.name ?? '' }));
  return { addressType, endpoints, ports: named };
}
