import {
  Cidr,
  type Controller,
  defineController,
  isDeleting,
  isNotFound,
  keyOf,
  messageOf,
  reconcile,
  ReconcileError,
  skip,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { nodesIn, type NodeView } from '../../../views/nodes.js';
import { Allocator } from './allocator.js';
import { ipamFlags, readLayout } from './flags.js';
import { reportUsage, searchMeter } from './metrics.js';

function needsRanges(node: NodeView): boolean {
  return !node.spec.podCIDRs?.length && !isDeleting(node);
}

export const nodeIpam: Controller = defineController({
  name: 'node-ipam-controller',
  aliases: ['nodeipam'],
  summary: 'Gives each Node its ranges of pod addresses, under --allocate-node-cidrs.',
  serviceAccount: 'node-controller',
  eventSource: 'cidrAllocator',
  flags: ipamFlags,
  setup({ cache, flags, metrics }) {
    if (!flags['allocate-node-cidrs']) return skip('--allocate-node-cidrs is not set');
    const allocator = new Allocator(readLayout(flags));
    reportUsage(metrics, allocator);
    const meterSearch = searchMeter(metrics);
    const nodes = nodesIn(cache);
    const waiting = nodes.index((node) => String(needsRanges(node)));

    // A Node that a finalizer keeps may still run pods, so only its removal frees its ranges.
    nodes.subscribe((before, after) => {
      if (before && !after) allocator.hold(before.metadata.uid, []);
      else if (after?.spec.podCIDRs && !before?.spec.podCIDRs) {
        allocator.hold(
          after.metadata.uid,
          after.spec.podCIDRs.map((text) => Cidr.parse(text)),
        );
      }
    });

    return reconcile(nodes)
      .named('cidrallocator_node')
      .workers(30)
      .when(() => false)
      .onChange(nodes, (_before, after, queue) => {
        if (!after) for (const node of waiting.get('true')) queue.add(keyOf(node));
      })
      .with(async (node, { client, log }) => {
        if (!needsRanges(node)) return;
        const allocation = allocator.allocate(node.metadata.uid, meterSearch);
        if ('full' in allocation) {
          const message = `every range of ${allocation.full.toString()} is taken; remove a Node, or widen --cluster-cidr`;
          throw new ReconcileError('CIDRNotAvailable', message, { retryAfterMs: 60_000 });
        }
        const podCIDRs = allocation.ranges.map(String);
        await client
          .because('PodCidrMissing')
          .patch(Node, node, { spec: { podCIDR: podCIDRs[0], podCIDRs } })
          .catch((cause: unknown) => {
            if (isNotFound(cause)) return;
            const message = `cannot save ${podCIDRs.join()}: ${messageOf(cause)}`;
            throw new ReconcileError('CIDRAssignmentFailed', message, { cause });
          });
        log.verbose(2, 'Gave the Node its pod ranges', { podCIDRs });
      });
  },
});
