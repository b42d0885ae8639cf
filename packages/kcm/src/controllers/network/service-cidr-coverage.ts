import { Cidr, isDeleting } from '@outtree/controller-framework';
import type { ServiceCIDR } from '../../kinds.js';

/**
 * An address that only `leaving` covers. Ranges that are being deleted cover nothing, or two of
 * them could each be released on the strength of the other.
 */
export function strandedAddress(
  leaving: ServiceCIDR,
  all: readonly ServiceCIDR[],
  addresses: readonly string[],
): string | undefined {
  const own = rangesOf(leaving);
  const remaining = all
    .filter((other) => !isDeleting(other) && other.metadata.uid !== leaving.metadata.uid)
    .flatMap(rangesOf);
  return addresses.find((text) => {
    const address = Cidr.ofAddress(text);
    return (
      address &&
      own.some((range) => allocates(range, address)) &&
      !remaining.some((range) => allocates(range, address))
    );
  });
}

function rangesOf({ spec }: ServiceCIDR): Cidr[] {
  return spec.cidrs?.map((text) => Cidr.parse(text)) ?? [];
}

/** The API server never hands out a range's first address, nor an IPv4 range's last. */
function allocates(range: Cidr, address: Cidr): boolean {
  return (
    range.contains(address) &&
    address.first !== range.first &&
    (range.family === 'IPv6' || address.first !== range.last)
  );
}
