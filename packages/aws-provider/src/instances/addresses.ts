import type { NodeAddress } from '@outtree/cloud-provider-api';
import type { IpFamily } from '../config/cloud-config.js';
import type { Instance } from './instance.js';

export function addressesOfType(type: string, ...values: (string | undefined)[]): NodeAddress[] {
  return values.flatMap((address) => (address ? [{ type, address }] : []));
}

export function nodeAddresses(instance: Instance, families: readonly IpFamily[]): NodeAddress[] {
  return families.flatMap((family) =>
    family === 'ipv6'
      ? addressesOfType('InternalIP', ...instance.ipv6)
      : [
          ...addressesOfType('InternalIP', ...instance.ipv4),
          ...addressesOfType('ExternalIP', instance.publicIp),
          ...addressesOfType('InternalDNS', instance.privateDnsName),
          ...addressesOfType('Hostname', instance.privateDnsName),
          ...addressesOfType('ExternalDNS', instance.publicDnsName),
        ],
  );
}
