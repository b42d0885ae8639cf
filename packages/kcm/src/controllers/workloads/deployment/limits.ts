import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { resolveCount } from '../../../scale/int-or-percent.js';

/** The bounds that a Deployment's strategy sets on its pods. */
interface Limits {
  readonly replicas: number;
  readonly maxTotal: number;
  readonly minAvailable: number;
}

export function isRecreate({ spec }: Deployment): boolean {
  return spec.strategy?.type === 'Recreate';
}

export function limitsOf(deployment: Deployment): Limits {
  const { replicas = 1, strategy } = deployment.spec;
  if (isRecreate(deployment)) return { replicas, maxTotal: replicas, minAvailable: replicas };
  const surge = resolveCount(strategy?.rollingUpdate?.maxSurge, replicas, Math.ceil);
  const unavailable = resolveCount(strategy?.rollingUpdate?.maxUnavailable, replicas, Math.floor);
  // With both rounded to zero, a rollout could never take a step.
  const leeway = surge === 0 ? Math.max(unavailable, 1) : unavailable;
  return { replicas, maxTotal: replicas + surge, minAvailable: Math.max(replicas - leeway, 0) };
}

export function sizeOf(set: ReplicaSet): number {
  return set.spec.replicas ?? 1;
}

export function availableIn(set: ReplicaSet): number {
  return set.status.availableReplicas ?? 0;
}
