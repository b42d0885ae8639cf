import { isIP } from 'node:net';
import { Annotations, type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import ipaddr from 'ipaddr.js';
import { splitList } from './annotations.js';

export const ANY_IPV4 = '0.0.0.0/0';
export const ANY_IPV6 = '::/0';

export function isIpv6Range(range: string): boolean {
  return range.includes(':');
}

/** In the form that EC2 reports them in. Empty when the Service names none. */
export function sourceRanges({ metadata, spec }: CloudService): string[] {
  const inSpec = spec?.loadBalancerSourceRanges ?? [];
  const annotation = Annotations.loadBalancerSourceRanges;
  const [origin, ranges] =
    inSpec.length > 0
      ? ['spec.loadBalancerSourceRanges', inSpec]
      : [`annotation ${annotation}`, splitList(metadata.annotations?.[annotation])];

  const canonical = ranges.map((written) => {
    const range = written.trim();
    // Stryker disable next-line StringLiteral: split gives a first part, and a CIDR has a second
    const [address = '', bits = ''] = range.split('/');
    if (!isIP(address) || !ipaddr.isValidCIDR(range)) {
      throw new InvalidRequestError(
        `${origin} has ${JSON.stringify(written)}; each range must be a CIDR such as 10.0.0.0/24`,
      );
    }
    const family = isIpv6Range(range) ? ipaddr.IPv6 : ipaddr.IPv4;
    return `${family.networkAddressFromCIDR(range).toString()}/${Number(bits)}`;
  });
  return [...new Set(canonical)];
}
