import {
  type Context,
  keyOf,
  mapConcurrently,
  type Metrics,
  type Queue,
  type Store,
  type ValuesOf,
} from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../../../views/nodes.js';
import type { lifecycleFlags } from './flags.js';
import type { Heartbeats } from './heartbeats.js';
import { isEvicting, readiness, silenceConditions } from './marks.js';
import {
  EvictionPace,
  evictionPolicy,
  lastEvictionAges,
  type Survey,
  surveyZones,
  zoneOf,
} from './zones.js';

const NODES_AT_ONCE = 8;

interface Parts {
  readonly nodes: Store<NodeView>;
  readonly heartbeats: Heartbeats;
  readonly flags: ValuesOf<typeof lifecycleFlags>;
  readonly metrics: Metrics;
}

/** The periodic look at all Nodes: which have fallen silent, and which may now evict. */
export class Monitor {
  readonly #parts: Parts;
  readonly #pace: EvictionPace;
  readonly #evictions;
  /** The UIDs of failed Nodes whose turn to evict has come. */
  #admitted = new Set<string>();
  #survey: Survey | undefined;

  constructor(parts: Parts) {
    const { metrics, flags } = parts;
    this.#parts = parts;
    this.#pace = new EvictionPace(flags['node-monitor-period']);
    const define = (
      name: string,
      help: string,
    ): { name: string; help: string; labelNames: ['zone'] } => ({
      name: `node_collector_${name}`,
      help,
      labelNames: ['zone'],
    });
    this.#evictions = metrics.counter(
      define('evictions_total', 'Nodes that were made to evict their pods.'),
    );
    const health = metrics.gauge(define('zone_health', 'The percentage of Nodes that are ready.'));
    const sizes = metrics.gauge(define('zone_size', 'Nodes in the zone.'));
    const unhealthy = metrics.gauge(define('unhealthy_nodes_in_zone', 'Nodes that are not ready.'));
    metrics.beforeScrape(() => {
      for (const gauge of [health, sizes, unhealthy]) gauge.reset();
      for (const [zone, { size, unready }] of this.#survey?.zones ?? []) {
        health.set({ zone }, (100 * (size - unready)) / size);
        sizes.set({ zone }, size);
        unhealthy.set({ zone }, unready);
        this.#evictions.inc({ zone }, 0);
      }
    });
  }

  /** Whether the Node, if it has failed, should have the taint that evicts. */
  evicts(node: NodeView): boolean {
    return !this.#survey?.allDark && (isEvicting(node) || this.#admitted.has(node.metadata.uid));
  }

  /** Eviction is judged before silence is written, so a zone's rate counts that pass's failures. */
  async pass(taints: Queue, context: Context): Promise<void> {
    const { nodes, heartbeats, flags } = this.#parts;
    const all = nodes.list();
    this.#judgeEvictions(all, taints, context);
    const graceOf = (node: NodeView): number =>
      flags[readiness(node) ? 'node-monitor-grace-period' : 'node-startup-grace-period'];
    const isSilent = (node: NodeView): boolean => heartbeats.silentMs(node) > graceOf(node);
    await mapConcurrently(all.filter(isSilent), NODES_AT_ONCE, async (node) => {
      // Its turn may come long after the pass began.
      if (!isSilent(node)) return;
      await markUnknown(node, context).catch((error: unknown) =>
        context.log.error(error, 'Cannot mark a silent Node', { node: keyOf(node) }),
      );
    });
  }

  #judgeEvictions(all: readonly NodeView[], taints: Queue, { clock, log }: Context): void {
    const { flags, heartbeats } = this.#parts;
    const policy = evictionPolicy(flags);
    const survey = surveyZones(all, policy);
    const rateIn = (zone: string): number => survey.zones.get(zone)?.rate ?? policy.rate;
    if (!this.#survey)
      for (const [zone, ageMs] of lastEvictionAges(all, clock.now()))
        this.#pace.resume(zone, rateIn(zone), clock.monotonic() - ageMs);
    const wasDark = this.#survey?.allDark ?? false;
    this.#survey = survey;
    if (survey.allDark !== wasDark)
      log.info(
        survey.allDark
          ? 'No Node is ready, so none evicts'
          : 'A Node is ready again, so failed ones may evict',
      );
    if (wasDark && !survey.allDark) heartbeats.restart();

    const admitted = new Set<string>();
    for (const node of all.filter((each) => (readiness(each) ?? 'True') !== 'True')) {
      const zone = zoneOf(node);
      if (survey.allDark) {
        if (isEvicting(node)) taints.add(keyOf(node));
      } else if (!isEvicting(node)) {
        const waiting = this.#admitted.has(node.metadata.uid);
        if (!waiting && !this.#pace.admit(zone, rateIn(zone), clock.monotonic())) continue;
        if (!waiting) this.#evictions.inc({ zone });
        admitted.add(node.metadata.uid);
        taints.add(keyOf(node));
      }
    }
    this.#admitted = admitted;
  }
}

async function markUnknown(node: NodeView, { client, clock, events }: Context): Promise<void> {
  const conditions = silenceConditions(node, clock.now());
  if (conditions.length === 0) return;
  await client.strategicPatch(
    Node,
    node,
    { status: { conditions } },
    { subresource: 'status', ifUnchanged: true },
  );
  if (readiness(node) === 'True')
    events.normal(node, 'NodeNotReady', 'The kubelet has stopped reporting');
}
