import {
  type Context,
  exponentialBuckets,
  isConflict,
  keyOf,
  mapConcurrently,
  type OptionalStore,
  type KubeObject,
  withTimeout,
} from '@outtree/controller-framework';
import { Lease, Node } from '@outtree/controller-framework/kinds';
import { type Histogram, MetricFamily } from '../../../metric-family.js';
import type { NodeView } from '../../../views/nodes.js';
import { LEASE_NAMESPACE } from './heartbeats.js';
import { readiness, silenceConditions } from './marks.js';
import type { Parts } from './monitor.js';

const NODES_AT_ONCE = 8;
/** The longest that a dead Node waits for a read of its Lease. */
const READ_TIMEOUT_MS = 5000;
/** A watch that takes longer to show a mark is taken to be stalled. */
const WATCH_LAG_MS = 2000;

/** Marks the Nodes that have fallen silent, and not those whose watches have. */
export class Silence {
  /** When each Node was marked, by the cached object that the mark makes out of date. */
  readonly #markedAt = new Map<NodeView, number>();
  readonly #passSeconds: Histogram;
  readonly #nodeSeconds: Histogram;

  constructor(
    private readonly parts: Parts,
    private readonly nodeWatch: OptionalStore<KubeObject>,
  ) {
    const family = new MetricFamily(parts.metrics, 'node_collector_update');
    this.#passSeconds = family.histogram(
      'all_nodes_health_duration_seconds',
      'Seconds that it took to find and mark the silent Nodes.',
      exponentialBuckets(0.01, 4, 8),
    );
    this.#nodeSeconds = family.histogram(
      'node_health_duration_seconds',
      'Seconds that it took to mark one silent Node.',
      exponentialBuckets(0.001, 4, 8),
    );
  }

  async markSilentNodes(context: Context): Promise<void> {
    const endPass = this.#passSeconds.startTimer();
    const silent = this.#silentFor(1, context);
    await this.#readLeases(silent, context);
    await mapConcurrently(silent, NODES_AT_ONCE, async (node) => {
      const endNode = this.#nodeSeconds.startTimer();
      await this.#mark(node, context).catch((error: unknown) =>
        context.log.error(error, 'Cannot mark a silent Node', { node: keyOf(node) }),
      );
      endNode();
    });
    endPass();
  }

  /**
   * A renewal counts from when it is seen. Reading from half the grace period on keeps that close
   * to when it was made, and leaves room for reads that fail.
   */
  async lookPastWatches(context: Context): Promise<void> {
    await this.#readLeases(this.#silentFor(0.5, context), context);

    const { nodes } = this.parts;
    const { clock, signal } = context;
    for (const node of this.#markedAt.keys())
      if (nodes.get(node.metadata) !== node) this.#markedAt.delete(node);
    // Until the store shows a mark, the Node's pods stay ready and no other Node is marked.
    if ([...this.#markedAt.values()].every((at) => clock.monotonic() - at < WATCH_LAG_MS)) return;
    this.#markedAt.clear();
    await withTimeout(clock, READ_TIMEOUT_MS, signal, (limit) => this.nodeWatch.catchUp(limit));
  }

  /** The Nodes yet to be marked that have been silent for this share of their grace period. */
  #silentFor(share: number, { clock }: Context): NodeView[] {
    return this.parts.nodes
      .list()
      .filter((node) => this.#isSilent(node, share) && silenceConditions(node, clock.now()).length);
  }

  #isSilent(node: NodeView, share = 1): boolean {
    const { flags, heartbeats } = this.parts;
    const graceMs =
      flags[readiness(node) ? 'node-monitor-grace-period' : 'node-startup-grace-period'];
    return heartbeats.silentMs(node) > graceMs * share;
  }

  /** If the read fails the cache decides, since a dead Node must still be marked. */
  async #readLeases(nodes: readonly NodeView[], context: Context): Promise<void> {
    const { client, clock, log, signal } = context;
    // For many Nodes one list is cheaper than a read of each.
    const selectors =
      nodes.length > NODES_AT_ONCE
        ? [undefined]
        : nodes.map(({ metadata }) => ({ 'metadata.name': metadata.name }));
    const read = async (fieldSelector: (typeof selectors)[number]): Promise<void> => {
      const leases = await withTimeout(clock, READ_TIMEOUT_MS, signal, (limit) =>
        // The stock role of this controller may not read Leases.
        client
          .withSignal(limit)
          .listMetadata(Lease, { namespace: LEASE_NAMESPACE, fieldSelector }, { asCache: true }),
      );
      for (const lease of leases) this.parts.heartbeats.noteLease(lease);
    };
    await Promise.all(
      selectors.map((selector) =>
        read(selector).catch((error: unknown) => {
          signal.throwIfAborted();
          log.error(error, "Cannot read a silent Node's Lease, so the cache decides");
        }),
      ),
    );
  }

  async #mark(cached: NodeView, context: Context): Promise<void> {
    // Its Lease has been read since, and its turn may come long after that.
    if (!this.#isSilent(cached)) return;
    try {
      await markUnknown(cached, context);
    } catch (error) {
      if (!isConflict(error)) throw error;
      const live = await context.client.get(Node, cached.metadata);
      if (live?.metadata.uid !== cached.metadata.uid) return;
      this.parts.heartbeats.noteNode(cached, live);
      if (!this.#isSilent(live)) return;
      await markUnknown(live, context);
    }
    this.#markedAt.set(cached, context.clock.monotonic());
  }
}

async function markUnknown(node: NodeView, { client, clock, events }: Context): Promise<void> {
  const conditions = silenceConditions(node, clock.now());
  if (conditions.length === 0) return;
  await client
    .because('NodeSilent')
    .strategicPatch(
      Node,
      node,
      { status: { conditions } },
      { subresource: 'status', ifUnchanged: true },
    );
  if (readiness(node) === 'True')
    events.normal(node, 'NodeNotReady', 'The kubelet has stopped reporting');
}
