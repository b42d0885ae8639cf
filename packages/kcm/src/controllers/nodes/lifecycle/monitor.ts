import {
  type Context,
  keyOf,
  type Metrics,
  type Queue,
  type Store,
  type ValuesOf,
} from '@outtree/controller-framework';
import { MetricFamily } from '../../../metric-family.js';
import type { NodeView } from '../../../views/nodes.js';
import type { lifecycleFlags } from './flags.js';
import type { Heartbeats } from './heartbeats.js';
import { isEvicting, readiness } from './marks.js';
import {
  EvictionPace,
  evictionPolicy,
  lastEvictionAges,
  type Survey,
  surveyZones,
  zoneOf,
} from './zones.js';

export interface Parts {
  readonly nodes: Store<NodeView>;
  readonly heartbeats: Heartbeats;
  readonly flags: ValuesOf<typeof lifecycleFlags>;
  readonly metrics: Metrics;
}

/** The periodic look at all Nodes: how each zone is, and which Nodes may now evict. */
export class Monitor {
  readonly #pace: EvictionPace;
  readonly #evictions;
  /** The UIDs of failed Nodes whose turn to evict has come. */
  #admitted = new Set<string>();
  #survey: Survey | undefined;

  constructor(private readonly parts: Parts) {
    const { metrics, flags } = parts;
    this.#pace = new EvictionPace(flags['node-monitor-period']);
    const family = new MetricFamily(metrics, 'node_collector', ['zone']);
    this.#evictions = family.counter(
      'evictions_total',
      'Nodes that were made to evict their pods.',
    );
    const health = family.gauge('zone_health', 'The percentage of Nodes that are ready.');
    const sizes = family.gauge('zone_size', 'Nodes in the zone.');
    const unhealthy = family.gauge('unhealthy_nodes_in_zone', 'Nodes that are not ready.');
    metrics.beforeScrape(() => {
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

  judgeEvictions(taints: Queue, { clock, log }: Context): void {
    const { nodes, flags, heartbeats } = this.parts;
    const all = nodes.list();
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
