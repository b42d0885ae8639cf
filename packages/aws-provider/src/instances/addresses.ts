import type { NodeAddress } from '@outtree/cloud-provider-api';
import type { IpFamily } from '../config/cloud-config.js';
import type { Instance } from './instance.js';

export function addressesOfType(type: string, ...values: (string | undefined)[]): NodeAddress[] {
  return values.flatMap((address) => (address ? [{ type, address }] : []));
}

/** The first address is the Node's IP, so only a primary one displaces those that the Node lists. */
function orderedIpv6({ ipv6, primaryIpv6 }: Instance, current: readonly NodeAddress[]): string[] {
  const preferred = [primaryIpv6 ?? '', ...current.map(({ address }) => address)];
  return [...new Set([...preferred.filter((address) => ipv6.includes(address)), ...ipv6])];
}

/** `current` are those that the Node lists now. */
export function nodeAddresses(
  instance: Instance,
  families: readonly IpFamily[],
  current: readonly NodeAddress[] = [],
): NodeAddress[] {
  return families.flatMap((family) =>
    family === 'ipv6'
      ? addressesOfType('InternalIP', ...orderedIpv6(instance, current))
      : [
          ...addressesOfType('InternalIP', ...instance.ipv4),
          ...addressesOfType('ExternalIP', instance.publicIp),
          ...addressesOfType('InternalDNS', instance.privateDnsName),
          ...addressesOfType('Hostname', instance.privateDnsName),
          ...addressesOfType('ExternalDNS', instance.publicDnsName),
        ],
  );
}
