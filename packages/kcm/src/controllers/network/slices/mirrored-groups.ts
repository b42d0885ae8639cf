import { isIP, SocketAddress } from 'node:net';
import { groupBy } from '@outtree/controller-framework';
import type { Endpoints } from '@outtree/controller-framework/kinds';
import { type Address, pack } from '../endpoints/repack.js';
import { familyOf } from '../members.js';
import type { Endpoint, Group } from './packing.js';

/** Of a subset that is too large, the ready addresses are kept first. */
export function mirroredGroups(
  { subsets }: Pick<Endpoints, 'subsets'>,
  capacity: number,
): { groups: Group[]; invalid: number; excess: number } {
  const result = { groups: [] as Group[], invalid: 0, excess: 0 };
  for (const { addresses = [], notReadyAddresses = [], ports = [] } of pack(subsets)) {
    const valid = [
      ...addresses.flatMap((each) => mirror(each, true)),
      ...notReadyAddresses.flatMap((each) => mirror(each, false)),
    ];
    result.invalid += addresses.length + notReadyAddresses.length - valid.length;
    result.excess += valid.splice(capacity).length;
    for (const [addressType, endpoints] of groupBy(valid, (each) =>
      familyOf(each.addresses[0] ?? ''),
    ))
      result.groups.push({ addressType, ports, endpoints });
  }
  return result;
}

function mirror({ ip, hostname, nodeName, targetRef }: Address, ready: boolean): Endpoint[] {
  // Kubernetes reads 010.0.0.1 as 10.0.0.1, and an IPv4-mapped address as IPv4.
  const plain = ip.replace(/^::ffff:(?=.*\.)/i, '').replace(/(?<=^|\.)0+(?=\d+(\.|$))/g, '');
  if (!isIP(plain)) return [];
  const address =
    isIP(plain) === 6 ? new SocketAddress({ address: plain, family: 'ipv6' }).address : plain;
  return [{ addresses: [address], conditions: { ready }, hostname, nodeName, targetRef }];
}
