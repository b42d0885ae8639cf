import { findCondition, isDeleting, withoutCondition } from '@outtree/controller-framework';
import type { Deployment } from '@outtree/controller-framework/kinds';
import { unlessZero } from '../family.js';
import { MAX_INT32, sumOf } from '../../../numbers.js';
import { type Conditions, progressReason, type Reason, withReason } from './conditions.js';
import { availableIn, limitsOf, sizeOf } from './limits.js';
import { type Family, setsOf } from './scaling.js';

type Status = Deployment['status'];

/** The largest int32 turns the deadline off, and the Progressing condition with it. */
const NO_DEADLINE = MAX_INT32;

export interface Pass {
  readonly now: number;
  readonly rolling: boolean;
  readonly created?: boolean;
  /** Why the current ReplicaSet could not be created. */
  readonly refusal?: string;
  readonly countsTerminating?: boolean;
}

export function deploymentStatus(family: Family, pass: Pass): Status {
  const { deployment, current } = family;
  const sets = setsOf(family);
  const available = sumOf(sets, availableIn);
  const knowsTerminating = sets.every(
    ({ status }) => status.terminatingReplicas !== undefined || !status.observedGeneration,
  );
  const counts: Status = {
    ...deployment.status,
    observedGeneration: deployment.metadata.generation,
    replicas: unlessZero(sumOf(sets, ({ status }) => status.replicas)),
    updatedReplicas: unlessZero(current?.status.replicas ?? 0),
    readyReplicas: unlessZero(sumOf(sets, ({ status }) => status.readyReplicas)),
    availableReplicas: unlessZero(available),
    unavailableReplicas: unlessZero(Math.max(sumOf(sets, sizeOf) - available, 0)),
    terminatingReplicas:
      pass.countsTerminating && knowsTerminating
        ? sumOf(sets, ({ status }) => status.terminatingReplicas)
        : undefined,
  };
  const isAvailable = available >= limitsOf(deployment).minAvailable;
  let conditions = withReason(
    counts.conditions,
    isAvailable ? 'MinimumReplicasAvailable' : 'MinimumReplicasUnavailable',
    pass.now,
  );
  if (hasDeadline(deployment)) conditions = withProgress(family, { ...counts, conditions }, pass);
  else if (pass.rolling) conditions = withoutCondition(conditions, 'Progressing');
  return {
    ...counts,
    conditions: pass.rolling ? withReplicaFailure(family, conditions) : conditions,
  };
}

export function isComplete({ metadata, spec }: Deployment, status: Status): boolean {
  return (
    (status.observedGeneration ?? 0) >= (metadata.generation ?? 0) &&
    [status.replicas, status.updatedReplicas, status.availableReplicas].every(
      (count = 0) => count === spec.replicas,
    )
  );
}

/** When the rollout will count as stuck, unless it makes progress first. */
export function deadlineOf(deployment: Deployment, conditions: Conditions): number {
  const { reason, lastUpdateTime = '' } = findCondition(conditions, 'Progressing') ?? {};
  const isOver = reason === 'NewReplicaSetAvailable' || reason === 'ProgressDeadlineExceeded';
  if (isOver || !lastUpdateTime || !hasDeadline(deployment)) return Infinity;
  // The stored time is cut to the second.
  return Date.parse(lastUpdateTime) + ((deployment.spec.progressDeadlineSeconds ?? 0) + 1) * 1000;
}

function hasDeadline({ spec }: Deployment): boolean {
  return (spec.progressDeadlineSeconds ?? NO_DEADLINE) !== NO_DEADLINE;
}

function withProgress({ deployment, current }: Family, status: Status, pass: Pass): Conditions {
  let { conditions } = status;
  const set = (reason: Reason, detail = current?.metadata.name): Conditions =>
    (conditions = withReason(conditions, reason, pass.now, detail));
  const is = (reason: Reason): boolean => progressReason(conditions) === reason;

  if (!isDeleting(deployment) && !is('ProgressDeadlineExceeded')) {
    if (deployment.spec.paused) set('DeploymentPaused');
    else if (is('DeploymentPaused')) set('DeploymentResumed');
  }
  if (pass.refusal) return set('ReplicaSetCreateError', pass.refusal);
  // The status write of the pass that created it may have failed.
  if (pass.created || (current && is('ReplicaSetCreateError'))) set('NewReplicaSetCreated');
  else if (current && !findCondition(conditions, 'Progressing')) set('FoundNewReplicaSet');

  // A finished rollout stays finished when pods come and go afterwards. Several outdated pods that
  // went in one status write are progress, as they would be one by one.
  const wasFinished = is('NewReplicaSetAvailable') && outdatedIn(deployment.status) <= 1;
  if (!pass.rolling || (wasFinished && outdatedIn(status) === 0)) return conditions;
  if (isComplete(deployment, status)) return set('NewReplicaSetAvailable');
  // If the status write that began a rollout failed, the counts alone may show no advance.
  const hasBegun = wasFinished && outdatedIn(deployment.status) === 0 && status.updatedReplicas;
  if (hasBegun || hasAdvanced(deployment.status, status)) return set('ReplicaSetUpdated');
  if (deadlineOf(deployment, conditions) <= pass.now) return set('ProgressDeadlineExceeded');
  return conditions;
}

function outdatedIn({ replicas = 0, updatedReplicas = 0 }: Status): number {
  return replicas - updatedReplicas;
}

function hasAdvanced(before: Status, after: Status): boolean {
  return (
    outdatedIn(after) < outdatedIn(before) ||
    (['updatedReplicas', 'readyReplicas', 'availableReplicas'] as const).some(
      (field) => (after[field] ?? 0) > (before[field] ?? 0),
    )
  );
}

function withReplicaFailure(family: Family, conditions: Conditions): Conditions {
  const failure = setsOf(family)
    .map(({ status }) => findCondition(status.conditions, 'ReplicaFailure'))
    .find(Boolean);
  const shown = findCondition(conditions, 'ReplicaFailure');
  if (shown?.status === failure?.status && shown?.reason === failure?.reason) return conditions;
  const others = withoutCondition(conditions, 'ReplicaFailure');
  return failure ? [...others, { ...failure, lastUpdateTime: failure.lastTransitionTime }] : others;
}
