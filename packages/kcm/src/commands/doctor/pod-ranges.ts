import { Cidr, type Reader } from '@outtree/controller-framework';
import type { Finding } from '@outtree/controller-framework/component';
import { Node } from '@outtree/controller-framework/kinds';
import { Allocator, type Layout } from '../../controllers/nodes/ipam/allocator.js';
import { readLayout } from '../../controllers/nodes/ipam/flags.js';

const check = 'pod ranges';
/** A roll of the Nodes needs some spare ranges, as each new one comes before its old one goes. */
const SPARE_SHARE = 0.1;

interface Holder {
  readonly name: string;
  readonly podCIDRs: readonly string[];
}

export async function checkPodRanges(
  flags: Parameters<typeof readLayout>[0],
  reader: Reader | undefined,
): Promise<Finding[]> {
  if (!flags['allocate-node-cidrs']) return [];
  const layout = readLayout(flags);
  if (!reader) return [];
  const nodes = await reader.list(Node);
  return judgePodRanges(
    layout,
    nodes.map(({ metadata: { name }, spec }) => ({ name, podCIDRs: spec.podCIDRs ?? [] })),
  );
}

export function judgePodRanges(layout: Layout, nodes: readonly Holder[]): Finding[] {
  const allocator = new Allocator(layout);
  const strays = new Set<string>();
  for (const { name, podCIDRs } of nodes) {
    const ranges = podCIDRs.map((text) => Cidr.parse(text));
    allocator.hold(name, ranges);
    if (ranges.some((held) => !layout.pools.some(({ range }) => range.contains(held))))
      strays.add(name);
  }
  const waiting = nodes.filter(({ podCIDRs }) => podCIDRs.length === 0).length;
  const findings = allocator.usage.map(({ range, blocks, taken }): Finding => {
    const left = blocks - taken - waiting;
    const message =
      left < 0
        ? `${range.toString()} has no range for ${-left} of the Nodes`
        : `${range.toString()} has ${left} of its ${blocks} ranges left for new Nodes`;
    if (left >= blocks * SPARE_SHARE) return { check, status: 'ok', message };
    const remedy =
      'widen --cluster-cidr, in the network plugin and kube-proxy too, or remove Nodes';
    return { check, status: left > 0 ? 'warning' : 'error', message, remedy };
  });
  const [first] = strays;
  if (first === undefined) return findings;
  const others = strays.size > 1 ? ` and ${strays.size - 1} more` : '';
  return [
    ...findings,
    {
      check,
      status: 'warning',
      message: `the range of Node ${first}${others} lies outside --cluster-cidr`,
      remedy: 'give --cluster-cidr the value that the running manager has',
    },
  ];
}
