import { getOrCreate, groupBy } from '@outtree/controller-framework';
import type { Endpoints } from '@outtree/controller-framework/kinds';
import { sumOf } from '../../../numbers.js';
import { type Port, portKey, portsKey } from '../ports.js';

/** Subsets that overlap can repack into the square of their size. Past this growth they stay apart. */
const MAX_ADDED_ADDRESSES = 100_000;

export type Subset = NonNullable<Endpoints['subsets']>[number];
export type Address = NonNullable<Subset['addresses']>[number];

/** Every member serves every port. No step lists those pairs, as there can be a billion. */
interface Block {
  readonly ports: readonly Port[];
  readonly members: ReadonlyMap<string, Member>;
}

interface Member {
  readonly address: Address;
  readonly ready: boolean;
}

export function addressKey({ ip, targetRef }: Address): string {
  return `${ip} ${targetRef?.uid ?? ''}`;
}

/** Ports that have the very same addresses share a subset. */
export function pack(subsets: readonly Subset[] = []): Subset[] {
  const blocks = [...groupBy(subsets, ({ ports }) => portsKey(ports)).values()]
    .map((alike) => ({ ports: alike[0]?.ports ?? [], members: united(alike.flatMap(membersOf)) }))
    .filter(({ members }) => members.size > 0);
  return joinEqual(splitOverlaps(blocks)).map(({ ports, members }) => {
    const addressesIf = (ready: boolean): Address[] =>
      [...members.values()].filter((each) => each.ready === ready).map(({ address }) => address);
    return {
      addresses: addressesIf(true),
      notReadyAddresses: addressesIf(false),
      ports: ports as Subset['ports'],
    };
  });
}

function membersOf({ addresses = [], notReadyAddresses = [] }: Subset): Member[] {
  return [
    ...addresses.map((address) => ({ address, ready: true })),
    ...notReadyAddresses.map((address) => ({ address, ready: false })),
  ];
}

/** An address that is listed both ways is not ready. */
function united(all: readonly Member[]): Map<string, Member> {
  const members = new Map<string, Member>();
  for (const member of all) {
    const key = addressKey(member.address);
    if (members.get(key)?.ready !== false) members.set(key, member);
  }
  return members;
}

/** Leaves each port in one block, with the members of all that had it. */
function splitOverlaps(blocks: readonly Block[]): readonly Block[] {
  const byPort = new Map<string, { port: Port | undefined; holders: Map<number, Block> }>();
  for (const [position, block] of blocks.entries())
    for (const port of block.ports.length > 0 ? block.ports : [undefined])
      getOrCreate(byPort, port ? portKey(port) : '', () => ({
        port,
        holders: new Map(),
      })).holders.set(position, block);
  const parts = [
    ...groupBy(byPort.values(), ({ holders }) => [...holders.keys()].join()).values(),
  ].map((alike) => ({
    ports: alike.flatMap(({ port }) => port ?? []),
    holders: [...(alike[0]?.holders.values() ?? [])],
  }));
  const sizeOf = (some: readonly Block[]): number => sumOf(some, ({ members }) => members.size);
  if (sumOf(parts, ({ holders }) => sizeOf(holders)) > sizeOf(blocks) + MAX_ADDED_ADDRESSES)
    return blocks;
  return parts.map(({ ports, holders }) => ({
    ports,
    members: united(holders.flatMap(({ members }) => [...members.values()])),
  }));
}

function joinEqual(blocks: readonly Block[]): readonly Block[] {
  if (blocks.length === 1) return blocks;
  const signatureOf = ({ members }: Block): string =>
    [...members]
      .map(([key, { ready }]) => `${key} ${ready}`)
      .sort()
      .join();
  return [...groupBy(blocks, signatureOf).values()].map((equal) => ({
    ports: [
      ...new Map(equal.flatMap(({ ports }) => ports).map((port) => [portKey(port), port])).values(),
    ],
    members: equal[0]?.members ?? new Map(),
  }));
}
