import {
  DescribeListenersCommand,
  type Listener,
  type LoadBalancer,
  type TargetDescription,
  type TargetGroup,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { CloudError } from '@outtree/cloud-provider-api';
import type { NetworkListener, NetworkModel } from '../model/network.js';
import type { Sync } from '../sync.js';
import { matchTargetGroup } from './diff.js';
import { attachedTo, userOf } from './ownership.js';
import { readTargets } from './target-groups.js';

/** One port that the Service asks for, and what exists for it. */
export interface ObservedPort {
  readonly wanted: NetworkListener;
  readonly listener?: Listener;
  readonly targetGroup?: TargetGroup;
  readonly targets: readonly TargetDescription[];
}

export interface ObservedNetwork {
  readonly ports: readonly ObservedPort[];
  /** Of all its target groups, even those that are about to be replaced. */
  readonly targetIds: ReadonlySet<string | undefined>;
  readonly surplusListeners: readonly Listener[];
  readonly attached: readonly TargetGroup[];
  /** All target groups in the region that no wanted port uses. */
  readonly unmatched: readonly TargetGroup[];
}

export async function observeNetwork(
  sync: Sync,
  model: NetworkModel,
  existing: LoadBalancer | undefined,
): Promise<ObservedNetwork> {
  const LoadBalancerArn = existing?.LoadBalancerArn;
  const [all, listeners] = await Promise.all([
    sync.read(sync.account.targetGroups),
    existing
      ? sync.cloud.clients.elbv2.list(
          (Marker) => new DescribeListenersCommand({ LoadBalancerArn, Marker }),
          (page) => page.Listeners,
          sync.signal,
        )
      : [],
  ]);
  const attached = attachedTo(all, LoadBalancerArn);
  sync.sawInList(...all.map((group) => group.TargetGroupName));

  // The target groups of an NLB that is being replaced go with it.
  const staying = all.filter((group) => existing ?? userOf(group) !== model.name);

  const ports = await Promise.all(
    model.listeners.map(async (wanted) => {
      const targetGroup = matchTargetGroup(wanted.targetGroup, attached, staying);
      if (targetGroup) requireFree(targetGroup, model.name);
      const listener = listeners.find(({ Port }) => Port === wanted.port);
      const targets = targetGroup ? await readTargets(sync, targetGroup) : [];
      return { wanted, listener, targetGroup, targets };
    }),
  );
  const unmatched = all.filter((found) => !ports.some(({ targetGroup }) => targetGroup === found));
  const leaving = await Promise.all(
    attachedTo(unmatched, LoadBalancerArn).map((group) => readTargets(sync, group)),
  );
  return {
    ports,
    targetIds: new Set(
      [...ports.map(({ targets }) => targets), ...leaving].flat().map(({ Id }) => Id),
    ),
    surplusListeners: listeners.filter(
      (found) => !ports.some(({ listener }) => listener === found),
    ),
    attached,
    unmatched,
  };
}

/** A target group's name has no UID in it, so a Service that was recreated can meet its old one. */
function requireFree(group: TargetGroup, name: string): void {
  const user = userOf(group) ?? name;
  if (user === name) return;
  throw new CloudError(
    `target group ${group.TargetGroupName ?? ''} belongs to load balancer ${user}; if that one's Service is gone, remove it with "ccm orphans --delete"`,
  );
}
