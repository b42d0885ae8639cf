import { findCondition, timestamp, withCondition } from '@outtree/controller-framework';
import type { Deployment } from '@outtree/controller-framework/kinds';

export type Conditions = Deployment['status']['conditions'];

const MEANINGS = {
  MinimumReplicasAvailable: ['Available', 'True', 'Enough pods are available'],
  MinimumReplicasUnavailable: ['Available', 'False', 'Too few pods are available'],
  NewReplicaSetCreated: ['Progressing', 'True', 'The template has a new ReplicaSet'],
  FoundNewReplicaSet: ['Progressing', 'True', 'The template already has a ReplicaSet'],
  ReplicaSetUpdated: ['Progressing', 'True', 'The rollout is under way'],
  NewReplicaSetAvailable: ['Progressing', 'True', 'The rollout is complete'],
  ProgressDeadlineExceeded: [
    'Progressing',
    'False',
    'The rollout made no progress within progressDeadlineSeconds; look at its newest pods',
  ],
  ReplicaSetCreateError: ['Progressing', 'False', 'Cannot create a ReplicaSet'],
  DeploymentPaused: ['Progressing', 'Unknown', 'The rollout is paused'],
  DeploymentResumed: ['Progressing', 'Unknown', 'The rollout was resumed'],
} as const;

export type Reason = keyof typeof MEANINGS;

/** Sets the condition that this reason belongs to. One that already has it is left untouched. */
export function withReason(
  conditions: Conditions,
  reason: Reason,
  now: number,
  detail?: string,
): Conditions {
  const [type, status, meaning] = MEANINGS[reason];
  const present = findCondition(conditions, type);
  // Each bit of progress moves `lastUpdateTime`, from which the deadline counts.
  if (present?.status === status && present.reason === reason && reason !== 'ReplicaSetUpdated')
    return conditions;
  const message = detail ? `${meaning}: ${detail}` : meaning;
  const condition = { type, status, reason, message, lastUpdateTime: timestamp(now) };
  return withCondition(conditions, condition, now);
}

export function progressReason(conditions: Conditions): string | undefined {
  return findCondition(conditions, 'Progressing')?.reason;
}
