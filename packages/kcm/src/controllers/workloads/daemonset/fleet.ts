import { groupBy, isDeleting } from '@outtree/controller-framework';
import type { DaemonSet } from '@outtree/controller-framework/kinds';
import { olderFirst, unlessZero } from '../family.js';
import { resolveCount } from '../../../scale/int-or-percent.js';
import type { NodeView } from '../../../views/nodes.js';
import { isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import { isAvailable } from '../availability.js';
import { type Fit, fitOf } from './placement.js';
import { isUpdated, targetNodeOf } from './template.js';

/** A node, and the set's pods there: bound ones first, and then the oldest. */
export interface Site {
  readonly node: string;
  readonly fit: Fit | 'no-such-node';
  readonly pods: readonly PodView[];
}

/** A DaemonSet at one moment, over all the nodes that it is on or should be on. */
export interface Fleet {
  readonly set: DaemonSet;
  readonly sites: readonly Site[];
  readonly desired: number;
  readonly maxSurge: number;
  readonly maxUnavailable: number;
  readonly isUpdated: (pod: PodView) => boolean;
  readonly isAvailable: (pod: PodView) => boolean;
}

interface Observed {
  readonly nodes: readonly NodeView[];
  readonly pods: readonly PodView[];
  /** Of the current revision. */
  readonly hash: string;
  readonly now: number;
}

export function surveyFleet(set: DaemonSet, { nodes, pods, hash, now }: Observed): Fleet {
  // A pod that has ended and is being deleted no longer holds its place.
  const byNode = groupBy(
    pods.filter((pod) => !(isPodFinished(pod) && isDeleting(pod))),
    targetNodeOf,
  );
  const fitOn = fitOf(set);
  const sites: Site[] = [];
  const addSite = (node: string, fit: Site['fit']): void => {
    const there = byNode.get(node) ?? [];
    byNode.delete(node);
    if (fit === 'run' || there.length > 0) sites.push({ node, fit, pods: there.sort(seniorFirst) });
  };
  for (const node of nodes) addSite(node.metadata.name, fitOn(node));
  for (const node of [...byNode.keys()]) if (node !== undefined) addSite(node, 'no-such-node');

  const desired = sites.filter(({ fit }) => fit === 'run').length;
  const { type, rollingUpdate } = set.spec.updateStrategy ?? {};
  const limits = type === 'OnDelete' ? undefined : rollingUpdate;
  // A percentage allows surging even while no node wants the pod.
  const maxSurge = resolveCount(limits?.maxSurge, Math.max(desired, 1), Math.ceil);
  return {
    set,
    sites,
    desired,
    maxSurge,
    maxUnavailable: Math.max(
      resolveCount(limits?.maxUnavailable, desired, Math.ceil),
      Math.min(desired, 1),
    ),
    isUpdated: (pod) => isUpdated(set, hash, pod),
    isAvailable: (pod) => isAvailable(pod, set.spec.minReadySeconds, now),
  };
}

function seniorFirst(a: PodView, b: PodView): number {
  return Number(!a.spec.nodeName) - Number(!b.spec.nodeName) || olderFirst(a, b);
}

/** Each node counts once, by its senior pod. */
export function daemonSetStatus(fleet: Fleet): DaemonSet['status'] {
  const { set, sites, desired } = fleet;
  const seniors = sites.flatMap(({ fit, pods }) => (fit === 'run' ? pods.slice(0, 1) : []));
  const available = seniors.filter(fleet.isAvailable).length;
  return {
    ...set.status,
    observedGeneration: set.metadata.generation,
    desiredNumberScheduled: desired,
    currentNumberScheduled: seniors.length,
    numberMisscheduled: sites.filter(({ fit }) => fit === 'stay' || fit === 'leave').length,
    numberReady: seniors.filter(isPodReady).length,
    updatedNumberScheduled: unlessZero(seniors.filter(fleet.isUpdated).length),
    numberAvailable: unlessZero(available),
    numberUnavailable: unlessZero(desired - available),
  };
}
