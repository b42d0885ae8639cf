import { Labels } from '@outtree/cloud-provider-api';
import { groupBy, labelOf, type ValuesOf } from '@outtree/controller-framework';
import type { NodeView } from '../../../views/nodes.js';
import type { lifecycleFlags } from './flags.js';
import { isFailureTaint, readiness } from './marks.js';

const EXCLUDED = 'node.kubernetes.io/exclude-disruption';
const FEWEST_FOR_DISRUPTION = 3;

export interface EvictionPolicy {
  /** Nodes a second. */
  readonly rate: number;
  readonly reducedRate: number;
  readonly unhealthyFraction: number;
  readonly largeZoneSize: number;
}

export interface Zone {
  readonly size: number;
  readonly unready: number;
  /** So many of its Nodes have failed, though not all, that evictions slow down or stop. */
  readonly partlyDown: boolean;
  /** How many of its failed Nodes a second may start to evict. */
  readonly rate: number;
}

export interface Survey {
  readonly zones: ReadonlyMap<string, Zone>;
  /** No Node anywhere is ready, so the fault is more likely the control plane's. */
  readonly allDark: boolean;
}

export function evictionPolicy(flags: ValuesOf<typeof lifecycleFlags>): EvictionPolicy {
  return {
    rate: flags['node-eviction-rate'],
    reducedRate: flags['secondary-node-eviction-rate'],
    unhealthyFraction: flags['unhealthy-zone-threshold'],
    largeZoneSize: flags['large-cluster-size-threshold'],
  };
}

export function zoneOf(node: NodeView): string {
  const region = labelOf(node, Labels.betaRegion) ?? labelOf(node, Labels.region) ?? '';
  const zone = labelOf(node, Labels.betaZone) ?? labelOf(node, Labels.zone) ?? '';
  return region || zone ? `${region}:${zone}` : '';
}

/** Whether the Node has a say in how healthy its zone is. */
export function isCounted(node: NodeView): boolean {
  return labelOf(node, EXCLUDED) === undefined;
}

/** How long ago a Node of each zone last began to evict. A date in the future says nothing. */
export function lastEvictionAges(nodes: readonly NodeView[], now: number): Map<string, number> {
  const ages = new Map<string, number>();
  for (const node of nodes) {
    const zone = zoneOf(node);
    const ageMs = now - Date.parse(node.spec.taints?.find(isFailureTaint)?.timeAdded ?? '');
    if (ageMs >= 0 && ageMs < (ages.get(zone) ?? Infinity)) ages.set(zone, ageMs);
  }
  return ages;
}

export function surveyZones(nodes: readonly NodeView[], policy: EvictionPolicy): Survey {
  const counted = nodes.filter(isCounted);
  const zones = new Map<string, Zone>();
  for (const [name, members] of groupBy(counted, zoneOf)) {
    const size = members.length;
    const unready = members.filter((node) => readiness(node) !== 'True').length;
    // A zone that is wholly down is evacuated at the normal rate: the others can take its pods.
    const partlyDown =
      unready < size &&
      unready >= FEWEST_FOR_DISRUPTION &&
      unready / size >= policy.unhealthyFraction;
    const reduced = size > policy.largeZoneSize ? policy.reducedRate : 0;
    zones.set(name, { size, unready, partlyDown, rate: partlyDown ? reduced : policy.rate });
  }
  return {
    zones,
    allDark: zones.size > 0 && [...zones.values()].every(({ size, unready }) => size === unready),
  };
}

/** Spaces out the Nodes that start to evict, in each zone. */
export class EvictionPace {
  readonly #nextAt = new Map<string, number>();

  /** `periodMs` is the time between passes, for which one pass may catch up. */
  constructor(private readonly periodMs: number) {}

  /** Takes up the pace of an earlier manager, which last admitted a Node at this time. */
  resume(zone: string, rate: number, admittedAt: number): void {
    if (rate > 0) this.#nextAt.set(zone, admittedAt + 1000 / rate);
  }

  admit(zone: string, rate: number, now: number): boolean {
    if (rate <= 0) return false;
    const intervalMs = 1000 / rate;
    const nextAt = Math.max(
      this.#nextAt.get(zone) ?? -Infinity,
      now - Math.max(this.periodMs - intervalMs, 0),
    );
    if (nextAt > now) return false;
    this.#nextAt.set(zone, nextAt + intervalMs);
    return true;
  }
}
