import {
  Annotations,
  type InstanceMetadata,
  InstanceNotFoundError,
  Taints,
} from '@outtree/cloud-provider-api';
import {
  annotationOf,
  changed,
  type Client,
  defineController,
  exponentialBuckets,
  flag,
  ignoring,
  isEquivalent,
  messageOf,
  reconcile,
  ReconcileError,
  skip,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import { callFor, type Cloud, type CloudController } from '../../cloud.js';
import { driftedLabels, initialLabels, nodeAddresses } from './identity.js';
import { ageMs, hasTaint, nodesIn, type NodeView } from './view.js';

const isNew = (node: NodeView): boolean => hasTaint(node, Taints.uninitialized);
const providedIps = (node: NodeView): string | undefined =>
  annotationOf(node, Annotations.providedNodeIp);

export const cloudNode: CloudController = defineController({
  name: 'cloud-node-controller',
  aliases: ['cloud-node'],
  summary:
    'Gives each new Node its provider ID, labels and addresses, and keeps the addresses current.',
  serviceAccount: 'node-controller',
  flags: {
    'concurrent-node-syncs': flag.workers(100, 'new Nodes'),
    'concurrent-node-status-updates': flag.integer(
      0,
      'How many Nodes have their addresses refreshed at once. 0 means --concurrent-node-syncs.',
      { min: 0 },
    ),
    'node-status-update-frequency': flag.duration(
      '5m',
      "How often each Node's addresses are refreshed.",
    ),
  },
  setup({ cache, flags, metrics }, { provider: { instances, zones } }: Cloud) {
    if (!instances) return skip('the provider has no instances');
    const nodes = nodesIn(cache);
    const buckets = exponentialBuckets(1, 4, 6);
    const delays = [
      metrics.histogram({
        name: 'node_controller_cloud_provider_taint_removal_delay_seconds',
        help: "Time from a Node's creation until its taint was removed.",
        buckets,
      }),
      metrics.histogram({
        name: 'node_controller_initial_node_sync_delay_seconds',
        help: "Time from a Node's creation until it was initialised.",
        buckets,
      }),
    ];

    const initialise = reconcile(nodes)
      .named('Nodes')
      .workers(flags['concurrent-node-syncs'])
      // A new instance can be invisible for a while, and each retry costs a call to the cloud.
      .backoff({ initialMs: 250, maxMs: 30_000 })
      .when(changed((node) => [isNew(node), node.spec.providerID, providedIps(node)]))
      .with(async (node, context) => {
        if (!isNew(node)) return;
        const { clock, events } = context;
        const client = context.client.because('NodeUninitialized');
        const call = callFor(context, node);
        const [metadata, placement = {}] = await Promise.all([
          instances.metadata(node, call),
          zones?.placement(node, call),
        ]).catch((cause: unknown) => {
          throw new ReconcileError('NodeInitializationFailed', messageOf(cause), { cause });
        });
        // The addresses go first, so that no pod is placed on a Node that has none.
        const saved = await saveAddresses(client, node, metadata);
        // Others write to a new Node too, and the cloud took a while.
        const current = saved ?? nodes.get(node.metadata) ?? node;
        if (current.metadata.uid !== node.metadata.uid) return;
        const taints = current.spec.taints?.filter(({ key }) => key !== Taints.uninitialized);
        const patch = {
          metadata: { labels: initialLabels(current, metadata, placement) },
          spec: { taints, providerID: current.spec.providerID ?? metadata.providerID },
        };
        await client.patch(Node, current, patch, { ifUnchanged: true });
        events.normal(node, 'Synced', 'The Node is initialised');
        for (const delay of delays) delay.observe(ageMs(node, clock.now()) / 1000);
      });

    const refresh = reconcile(nodes)
      .named('node-addresses')
      .workers(flags['concurrent-node-status-updates'] || flags['concurrent-node-syncs'])
      .backoff({ initialMs: 5000, maxMs: 300_000 })
      .when(changed(providedIps))
      .resyncEvery(flags['node-status-update-frequency'])
      .with(async (node, context) => {
        if (isNew(node)) return;
        const labels = driftedLabels(node);
        if (Object.keys(labels).length > 0)
          await context.client
            .because('LabelsOutOfStep')
            .patch(Node, node, { metadata: { labels } });
        // A Node without a machine is the lifecycle controller's concern.
        const metadata = await instances
          .metadata(node, callFor(context, node))
          .catch(ignoring((error) => error instanceof InstanceNotFoundError));
        if (metadata)
          await saveAddresses(context.client.because('AddressesChanged'), node, metadata);
      });
    return [initialise, refresh];
  },
});

/** Resolves to the Node as saved, or to nothing if it had these addresses. */
async function saveAddresses(
  client: Client,
  node: NodeView,
  metadata: InstanceMetadata,
): Promise<NodeView | undefined> {
  const addresses = nodeAddresses(node, metadata.addresses);
  if (isEquivalent(node.status.addresses, addresses)) return undefined;
  return client.patch(Node, node, { status: { addresses } }, { subresource: 'status' });
}
