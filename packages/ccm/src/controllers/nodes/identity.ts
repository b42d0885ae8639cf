import {
  Annotations,
  type InstanceMetadata,
  Labels,
  type NodeAddress,
  type Placement,
} from '@outtree/cloud-provider-api';
import {
  annotationOf,
  Cidr,
  labelOf,
  ReconcileError,
  type StringMap,
} from '@outtree/controller-framework';
import type { NodeView } from './view.js';

const RESERVED_LABEL = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const OLD_AND_NEW_LABELS = {
  instanceType: [Labels.betaInstanceType, Labels.instanceType],
  zone: [Labels.betaZone, Labels.zone],
  region: [Labels.betaRegion, Labels.region],
} as const;

/** The labels to set as a Node is initialised. A provider's own never replace the Node's. */
export function initialLabels(
  node: NodeView,
  { instanceType }: InstanceMetadata,
  placement: Placement,
): StringMap {
  const values = { instanceType, zone: placement.zone, region: placement.region };
  const standard = (['instanceType', 'zone', 'region'] as const).flatMap((name) => {
    const value = values[name];
    return value ? OLD_AND_NEW_LABELS[name].map((key) => [key, value] as const) : [];
  });
  const extra = Object.entries(placement.labels ?? {}).filter(
    ([key]) => !RESERVED_LABEL.test(key) && labelOf(node, key) === undefined,
  );
  return Object.fromEntries([...extra, ...standard]);
}

/** The new labels that no longer say what their old twins do. */
export function driftedLabels(node: NodeView): StringMap {
  return Object.fromEntries(
    Object.values(OLD_AND_NEW_LABELS).flatMap(([old, current]) => {
      const value = labelOf(node, old);
      return value === undefined || value === labelOf(node, current) ? [] : [[current, value]];
    }),
  );
}

/** The cloud's addresses, narrowed to the IPs that the kubelet was given. */
export function nodeAddresses(
  node: NodeView,
  fromCloud: readonly NodeAddress[],
): readonly NodeAddress[] {
  const current = node.status.addresses ?? [];
  if (fromCloud.length === 0) return current;
  const isHostname = ({ type }: NodeAddress): boolean => type === 'Hostname';
  const all = fromCloud.some(isHostname)
    ? fromCloud
    : [...fromCloud, ...current.filter(isHostname)];

  const provided = annotationOf(node, Annotations.providedNodeIp)?.split(',').filter(Boolean) ?? [];
  const chosen = provided.flatMap((text) => {
    const ip = Cidr.ofAddress(text.trim())?.address;
    const matches = all.filter(
      ({ address }) => ip !== undefined && Cidr.ofAddress(address)?.address === ip,
    );
    if (matches.length > 0) return matches;
    const known = all.map(({ address }) => address).filter((address) => Cidr.ofAddress(address));
    throw new ReconcileError(
      'NodeIPNotFound',
      `the machine has no address ${JSON.stringify(text)}; set the kubelet's --node-ip to one of ${known.join(', ')}`,
    );
  });
  return [
    ...new Set(chosen),
    ...all.filter(({ type }) => !chosen.some((match) => match.type === type)),
  ];
}
