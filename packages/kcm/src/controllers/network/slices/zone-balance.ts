import { annotationOf, isConditionTrue, labelOf, Quantity } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import type { NodeView } from '../../../views/nodes.js';
import { type Endpoint, endpointKey, type Group } from './packing.js';

export const ZONE = 'topology.kubernetes.io/zone';
/** An endpoint may get this many times its even share of the traffic. */
const MAX_LOAD = 1.2;
const CONTROL_PLANE = ['node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/master'];

/** Each zone's part of the cluster's CPU, which stands for its part of the traffic. */
type Shares = ReadonlyMap<string, number>;

export function wantsZoneBalance(service: Service): boolean {
  const mode =
    annotationOf(service, 'service.kubernetes.io/topology-aware-hints') ??
    annotationOf(service, 'service.kubernetes.io/topology-mode');
  return mode === 'Auto' || mode === 'auto';
}

/** Absent for a node that sends no traffic worth counting. */
export function capacityOf(node: NodeView): { zone?: string; cpu?: string } | undefined {
  const counts =
    isConditionTrue(node.status.conditions, 'Ready') &&
    CONTROL_PLANE.every((role) => labelOf(node, role) === undefined);
  return counts ? { zone: labelOf(node, ZONE), cpu: node.status.allocatable?.cpu } : undefined;
}

/** Absent if a node lacks its zone or its CPU. */
export function zoneShares(nodes: readonly NodeView[]): Shares | undefined {
  const cpus = new Map<string, number>();
  let total = 0;
  for (const { zone, cpu = '0' } of nodes.flatMap((node) => capacityOf(node) ?? [])) {
    // Infinity would make every share NaN.
    const millis = Math.min(Number(Quantity.parse(cpu).millis), Number.MAX_SAFE_INTEGER);
    if (!zone || millis === 0) return undefined;
    cpus.set(zone, (cpus.get(zone) ?? 0) + millis);
    total += millis;
  }
  return new Map([...cpus].map(([zone, millis]) => [zone, millis / total]));
}

/** Gives each ready endpoint a zone to serve, or says why none gets one. */
export function balanceZones(
  groups: readonly Group[],
  shares: Shares | undefined,
  published: readonly Endpoint[],
): { groups: readonly Group[]; obstacle?: string } {
  const ready = groups
    .flatMap(({ endpoints }) => endpoints)
    .filter((each) => each.conditions?.ready);
  const obstacle = shares && obstacleTo(ready, shares);
  if (!shares || obstacle)
    return {
      groups,
      obstacle: obstacle ?? `a ready node lacks the label ${ZONE} or allocatable CPU`,
    };

  const hinted = new Map(
    published.map((each) => [endpointKey(each), each.hints?.forZones?.[0]?.name]),
  );
  const current = new Map(ready.map((each) => [each, hinted.get(endpointKey(each))]));
  const fresh = new Map(ready.map((each) => [each, each.zone]));
  const moves = movesToBalance([...fresh.values()], shares);
  for (const { from, to } of moves) {
    const atHome = ready.filter((each) => each.zone === from && fresh.get(each) === from);
    const lent = atHome.find((each) => current.get(each) === to) ?? atHome[0];
    if (lent) fresh.set(lent, to);
  }
  // Ties can be broken in several ways, and the published one is as good as ours.
  const currentWillDo =
    ready.filter((each) => current.get(each) !== each.zone).length <= moves.length &&
    [...current.values()].every((zone) => shares.has(zone ?? '')) &&
    movesToBalance([...current.values()], shares).length === 0;
  const withHint = (endpoint: Endpoint): Endpoint => {
    const name = (currentWillDo ? current : fresh).get(endpoint);
    return name ? { ...endpoint, hints: { forZones: [{ name }] } } : endpoint;
  };
  return {
    groups: groups.map((group) => ({ ...group, endpoints: group.endpoints.map(withHint) })),
  };
}

function obstacleTo(ready: readonly Endpoint[], shares: Shares): string | undefined {
  if (shares.size < 2) return 'fewer than two zones have ready nodes';
  const needed = [...shares.values()].reduce(
    (sum, share) => sum + Math.ceil(share * ready.length * (1 / MAX_LOAD)),
    0,
  );
  if (ready.length < shares.size || needed > ready.length)
    return `${ready.length} ready endpoints cannot serve ${shares.size} zones evenly; add replicas`;
  return ready.every(({ zone }) => zone) ? undefined : `an endpoint's node lacks the label ${ZONE}`;
}

function movesToBalance(
  served: readonly (string | undefined)[],
  shares: Shares,
): { from: string; to: string }[] {
  const zones = [...shares].map(([zone, share]) => ({
    zone,
    surplus: served.filter((each) => each === zone).length - share * served.length,
  }));
  const moves = [];
  for (;;) {
    zones.sort((a, b) => b.surplus - a.surplus);
    const [rich, poor] = [zones[0], zones.at(-1)];
    if (!rich || !poor) return moves;
    const gaps = [rich.surplus, -poor.surplus];
    if (Math.max(...gaps) < 1 || Math.min(...gaps) < 0.5) return moves;
    rich.surplus--;
    poor.surplus++;
    moves.push({ from: rich.zone, to: poor.zone });
  }
}
