import {
  DescribeListenersCommand,
  type Listener,
  type LoadBalancer,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { NetworkListener, NetworkModel } from '../model/network.js';
import type { Sync } from '../sync.js';
import { forwardsTo, matchTargetGroup } from './diff.js';
import { keptListener } from './kept-listener.js';
import { attachedTo } from './ownership.js';
import { readTargets, type Targets } from './targets.js';

/** One port that the Service asks for, and what exists for it. */
export interface ObservedPort {
  readonly wanted: NetworkListener;
  readonly listener?: Listener;
  /** The target group that the listener uses. */
  readonly used?: TargetGroup;
  /** The one that suits, which may be another. */
  readonly targetGroup?: TargetGroup;
  /** The port's own settings are invalid, so `wanted` has those of the listener. */
  readonly isKept?: boolean;
}

export interface ObservedNetwork {
  readonly ports: readonly ObservedPort[];
  readonly listeners: readonly Listener[];
  /** All in the region. */
  readonly targetGroups: readonly TargetGroup[];
  /** Of the target groups that the NLB uses or is about to, by their ARNs. */
  readonly targets: ReadonlyMap<string | undefined, Targets>;
}

export async function observeNetwork(
  sync: Sync,
  model: NetworkModel,
  existing: LoadBalancer | undefined,
): Promise<ObservedNetwork> {
  const LoadBalancerArn = existing?.LoadBalancerArn;
  const [targetGroups, listeners] = await Promise.all([
    sync.read(sync.account.targetGroups),
    existing ? readListeners(sync, existing) : [],
  ]);
  const attached = attachedTo(targetGroups, LoadBalancerArn);
  sync.sawInList(...targetGroups.map((group) => group.TargetGroupName));

  const usedBy = (listener: Listener | undefined): TargetGroup | undefined =>
    attached.find((group) => group.TargetGroupArn === forwardsTo(listener));
  const kept = listeners.flatMap((listener) => {
    const used = usedBy(listener);
    return (used && keptListener(model, sync.cloud.cluster.id, listener, used)) ?? [];
  });
  const ports = [...model.listeners, ...kept].map((wanted) => {
    const listener = listeners.find(({ Port }) => Port === wanted.port);
    const used = usedBy(listener);
    const targetGroup = matchTargetGroup(wanted.targetGroup, [used, ...attached], targetGroups);
    return { wanted, listener, used, targetGroup, isKept: kept.includes(wanted) };
  });
  const relevant = new Set([...attached, ...ports.flatMap(({ targetGroup }) => targetGroup ?? [])]);
  const targets = await Promise.all(
    [...relevant].map(
      async (group) => [group.TargetGroupArn, await readTargets(sync, group)] as const,
    ),
  );
  return { ports, listeners, targetGroups, targets: new Map(targets) };
}

export function readListeners(
  { cloud, signal }: Sync,
  { LoadBalancerArn }: LoadBalancer,
): Promise<Listener[]> {
  return cloud.clients.elbv2.list(
    (Marker) => new DescribeListenersCommand({ LoadBalancerArn, Marker }),
    (page) => page.Listeners,
    signal,
  );
}
