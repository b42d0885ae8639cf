import { getOrCreate, isDeleting, isEquivalent } from '@outtree/controller-framework';
import type { Endpoints, Service } from '@outtree/controller-framework/kinds';
import { sumOf } from '../../../common/sum.js';
import { isPodReady, type PodView } from '../../../views/pods.js';
import { addressOf, hostnameOf, referenceTo } from '../members.js';
import { type Port, portKey, portsOf } from '../ports.js';

export const MAX_ADDRESSES = 1000;

export type Subset = NonNullable<Endpoints['subsets']>[number];
export type Address = NonNullable<Subset['addresses']>[number];

/** One address on one port, or on none for a headless Service without ports. */
interface Offer {
  readonly address: Address;
  readonly ready: boolean;
  readonly port: Port | undefined;
}

export function offersOf(service: Service, pods: readonly PodView[]): Offer[] {
  const { publishNotReadyAddresses = false, ipFamilies, ports } = service.spec;
  return pods.flatMap((pod) => {
    const ip = addressOf(pod, ipFamilies?.[0] ?? 'IPv4');
    if (!ip || (isDeleting(pod) && !publishNotReadyAddresses)) return [];
    const address = {
      ip,
      hostname: hostnameOf(pod, service),
      nodeName: pod.spec.nodeName,
      targetRef: referenceTo(pod),
    };
    const ready = publishNotReadyAddresses || isPodReady(pod);
    return (ports?.length ? portsOf(pod, service) : [undefined]).map((port) => ({
      address,
      ready,
      port,
    }));
  });
}

export function offersIn(subsets: readonly Subset[] = []): Offer[] {
  return subsets.flatMap(({ addresses = [], notReadyAddresses = [], ports }) =>
    (ports?.length ? ports : [undefined]).flatMap((port) => [
      ...addresses.map((address) => ({ address, ready: true, port })),
      ...notReadyAddresses.map((address) => ({ address, ready: false, port })),
    ]),
  );
}

/** Ports that have the very same addresses share a subset. */
export function pack(offers: readonly Offer[]): Subset[] {
  const byPort = new Map<string, { port: Port | undefined; members: Map<string, Offer> }>();
  for (const offer of offers) {
    const { port, address } = offer;
    const { members } = getOrCreate(byPort, port ? portKey(port) : '', () => ({
      port,
      members: new Map(),
    }));
    // An address that is listed both ways is not ready.
    if (members.get(addressKey(address))?.ready !== false) members.set(addressKey(address), offer);
  }
  const subsets = new Map<string, { ports: Port[]; members: Offer[] }>();
  for (const { port, members } of byPort.values()) {
    const signature =
      byPort.size === 1
        ? ''
        : [...members]
            .map(([key, { ready }]) => `${key} ${ready}`)
            .sort()
            .join();
    const { ports } = getOrCreate(subsets, signature, () => ({
      ports: [],
      members: [...members.values()],
    }));
    if (port) ports.push(port);
  }
  return [...subsets.values()].map(({ ports, members }) => ({
    addresses: members.filter(({ ready }) => ready).map(({ address }) => address),
    notReadyAddresses: members.filter(({ ready }) => !ready).map(({ address }) => address),
    ports: ports as Subset['ports'],
  }));
}

/** Whether both say the same, in whatever order and packing. */
export function offerAlike(
  current: readonly Subset[] | undefined,
  wanted: readonly Subset[],
): boolean {
  if (countAddresses(current ?? []) !== countAddresses(wanted)) return false;
  const keyOf = ({ address, ready, port }: Offer): string =>
    `${addressKey(address)} ${ready} ${port ? portKey(port) : ''}`;
  const held = new Map(offersIn(current).map((offer) => [keyOf(offer), offer.address]));
  const offers = offersIn(wanted);
  return (
    held.size === offers.length &&
    offers.every((offer) => isEquivalent(held.get(keyOf(offer)), offer.address))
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
  const published = new Set(offersIn(current).map(({ address }) => addressKey(address)));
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

function addressKey({ ip, targetRef }: Address): string {
  return `${ip} ${targetRef?.uid ?? ''}`;
}
