import { isDeleting, isEquivalent } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { sumOf } from '../../../numbers.js';
import { isPodReady, type PodView } from '../../../views/pods.js';
import { addressOf, hostnameOf, referenceTo } from '../members.js';
import { portsKey, portsOf } from '../ports.js';
import { type Address, addressKey, pack, type Subset } from './repack.js';

export const MAX_ADDRESSES = 1000;

/** A subset for each pod. That of a headless Service without ports has none. */
export function subsetsOf(service: Service, pods: readonly PodView[]): Subset[] {
  const { publishNotReadyAddresses = false, ipFamilies } = service.spec;
  return pods.flatMap((pod) => {
    const ip = addressOf(pod, ipFamilies?.[0] ?? 'IPv4');
    if (!ip || (isDeleting(pod) && !publishNotReadyAddresses)) return [];
    const ports = portsOf(pod, service) as Subset['ports'];
    if (service.spec.ports?.length && !ports?.length) return [];
    const address = {
      ip,
      hostname: hostnameOf(pod, service),
      nodeName: pod.spec.nodeName,
      targetRef: referenceTo(pod),
    };
    return publishNotReadyAddresses || isPodReady(pod)
      ? { ports, addresses: [address] }
      : { ports, notReadyAddresses: [address] };
  });
}

/** Whether both say the same, in whatever order and packing. */
export function offerAlike(
  current: readonly Subset[] | undefined,
  wanted: readonly Subset[],
): boolean {
  const keyed = (addresses: readonly Address[] = []): object =>
    Object.fromEntries(addresses.map((address) => [addressKey(address), address]));
  const contentOf = (subsets: readonly Subset[] | undefined): object =>
    Object.fromEntries(
      pack(subsets).map(({ ports, addresses, notReadyAddresses }) => [
        portsKey(ports),
        [keyed(addresses), keyed(notReadyAddresses)],
      ]),
    );
  return (
    countAddresses(current ?? []) === countAddresses(wanted) &&
    isEquivalent(contentOf(current), contentOf(wanted))
  );
}

export function countAddresses(subsets: readonly Subset[]): number {
  return count(subsets, 'addresses') + count(subsets, 'notReadyAddresses');
}

/** Cuts each subset by its share. Ready addresses stay first, and then those already published. */
export function truncate(
  subsets: readonly Subset[],
  current: readonly Subset[] | undefined,
): Subset[] {
  const published = new Set(
    current
      ?.flatMap(({ addresses = [], notReadyAddresses = [] }) => [
        ...addresses,
        ...notReadyAddresses,
      ])
      .map(addressKey),
  );
  const isNew = (address: Address): number => Number(!published.has(addressKey(address)));
  const cut = (list: 'addresses' | 'notReadyAddresses', room: number): Address[][] => {
    const total = count(subsets, list);
    let left = room;
    return subsets.map(({ [list]: addresses = [] }) => {
      const share = Math.min(
        Math.ceil((addresses.length * room) / (total || 1)),
        addresses.length,
        left,
      );
      left -= share;
      return addresses.toSorted((a, b) => isNew(a) - isNew(b)).slice(0, share);
    });
  };
  const ready = cut('addresses', MAX_ADDRESSES);
  const notReady = cut('notReadyAddresses', MAX_ADDRESSES - ready.flat().length);
  return subsets
    .map(({ ports }, index) => ({
      ports,
      addresses: ready[index],
      notReadyAddresses: notReady[index],
    }))
    .filter((subset) => countAddresses([subset]) > 0);
}

function count(subsets: readonly Subset[], list: 'addresses' | 'notReadyAddresses'): number {
  return sumOf(subsets, (subset) => subset[list]?.length);
}
