import {
  findCondition,
  matchesSelector,
  withCondition,
  withoutCondition,
} from '@outtree/controller-framework';
import type { ReplicaSet, ReplicationController } from '@outtree/controller-framework/kinds';
import { unlessZero } from '../family.js';
import { isPodActive, isPodFinished, isPodReady, type PodView } from '../../../views/pods.js';
import { isAvailable } from '../availability.js';

export type Replicated = ReplicaSet | ReplicationController;

/** A set's pods, and what one pass has just done to them. */
export interface Pass {
  readonly pods: readonly PodView[];
  readonly created?: number;
  readonly deleted?: readonly PodView[];
  readonly failure?: { readonly reason: 'FailedCreate' | 'FailedDelete'; readonly error: Error };
}

/** Counts this pass's own writes in, which saves a second status write when the watch shows them. */
export function replicaStatus(
  { metadata, spec, status }: Replicated,
  { pods, created = 0, deleted = [], failure }: Pass,
  { now, countsTerminating }: { readonly now: number; readonly countsTerminating: boolean },
): ReplicaSet['status'] {
  const gone = new Set(deleted);
  const active = pods.filter((pod) => isPodActive(pod) && !gone.has(pod));
  const count = (test: (pod: PodView) => boolean): number => active.filter(test).length;
  const templateLabels = { matchLabels: spec.template?.metadata?.labels };
  let { conditions } = status;
  if (!failure) conditions = withoutCondition(conditions, 'ReplicaFailure');
  else if (!findCondition(conditions, 'ReplicaFailure')) {
    const { reason, error } = failure;
    const condition = { type: 'ReplicaFailure', status: 'True', reason, message: error.message };
    conditions = withCondition(conditions, condition, now);
  }
  return {
    ...status,
    observedGeneration: metadata.generation,
    replicas: active.length + created,
    fullyLabeledReplicas: unlessZero(
      count((pod) => matchesSelector(templateLabels, pod.metadata.labels)) + created,
    ),
    readyReplicas: unlessZero(count(isPodReady)),
    availableReplicas: unlessZero(count((pod) => isAvailable(pod, spec.minReadySeconds, now))),
    terminatingReplicas: countsTerminating
      ? pods.filter((pod) => !isPodFinished(pod)).length - active.length
      : undefined,
    conditions,
  };
}
