import { type Cidr, flag, UsageError, type ValuesOf } from '@outtree/controller-framework';
import { rangesIfUsed, rangesIn } from '@outtree/controller-framework/component';
import type { Layout } from './allocator.js';

const FAMILIES = {
  IPv4: { flagName: 'node-cidr-mask-size-ipv4', prefix: 24, maxBlockBits: 24 },
  IPv6: { flagName: 'node-cidr-mask-size-ipv6', prefix: 64, maxBlockBits: 16 },
} as const;

export const ipamFlags = {
  'allocate-node-cidrs': flag.boolean(
    false,
    'Give each Node a range of pod addresses from --cluster-cidr.',
  ),
  'cidr-allocator-type': flag.choice(
    'RangeAllocator',
    ['RangeAllocator', 'CloudAllocator'],
    'Only RangeAllocator runs here.',
  ),
  'cluster-cidr': rangesIfUsed('The range of pod addresses, or one for each IP family.'),
  'service-cluster-ip-range': rangesIfUsed(
    'The ranges of Service addresses, which no Node is given.',
  ),
  'node-cidr-mask-size': flag.integer(
    0,
    "The prefix length of a Node's range in a single-stack cluster.",
    { min: 0 },
  ),
  'node-cidr-mask-size-ipv4': flag.integer(
    0,
    "The prefix length of a Node's IPv4 range: 24 unless given.",
    { min: 0 },
  ),
  'node-cidr-mask-size-ipv6': flag.integer(
    0,
    "The prefix length of a Node's IPv6 range: 64 unless given.",
    { min: 0 },
  ),
};

type IpamFlags = ValuesOf<typeof ipamFlags>;

export function readLayout(flags: IpamFlags): Layout {
  const ranges = rangesIn(flags, 'cluster-cidr');
  if (flags['cidr-allocator-type'] !== 'RangeAllocator') {
    throw new UsageError(
      '--cidr-allocator-type: CloudAllocator needs a cloud controller manager; use RangeAllocator, or --controllers=*,-nodeipam',
    );
  }
  if (ranges.length === 0) throw new UsageError('--allocate-node-cidrs needs --cluster-cidr');
  const specific = Object.entries(FAMILIES).filter(([, { flagName }]) => flags[flagName] > 0);
  if (flags['node-cidr-mask-size'] > 0 && (ranges.length > 1 || specific.length > 0)) {
    throw new UsageError(
      '--node-cidr-mask-size is only for a single-stack cluster, and not beside --node-cidr-mask-size-ipv4 or -ipv6',
    );
  }
  for (const [family, { flagName }] of specific) {
    if (!ranges.some((range) => range.family === family))
      throw new UsageError(`--${flagName}: --cluster-cidr has no ${family} range`);
  }
  return {
    pools: ranges.map((range) => ({ range, nodePrefix: nodePrefixFor(range, flags) })),
    reserved: rangesIn(flags, 'service-cluster-ip-range'),
  };
}

function nodePrefixFor(range: Cidr, flags: IpamFlags): number {
  const family = FAMILIES[range.family];
  const flagName = flags['node-cidr-mask-size'] > 0 ? 'node-cidr-mask-size' : family.flagName;
  const prefix = flags[flagName] || family.prefix;
  const longest = Math.min(range.bits, range.prefix + family.maxBlockBits);
  if (prefix >= range.prefix && prefix <= longest) return prefix;
  throw new UsageError(
    `--${flagName}: ${prefix} does not fit --cluster-cidr ${range.toString()}; use ${range.prefix} to ${longest}`,
  );
}
