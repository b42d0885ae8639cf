// Pure: what an autoscaler's history takes from a manager that scales beside this one.

import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { type History, type Moment, remember } from './damping.js';

type Status = HorizontalPodAutoscaler['status'];

/** A shadow must count the live manager's scaling against the rate policies, as that one does. */
export function withScalingOfOthers(
  history: History,
  [before, after]: readonly [Status, Status],
  moment: Omit<Moment, 'current'>,
): History {
  const { lastScaleTime = '', currentReplicas = 0, desiredReplicas } = after;
  if (lastScaleTime <= (before.lastScaleTime ?? '') || lastScaleTime === history.scaledAt)
    return history;
  return {
    ...history,
    changes: remember(history.changes, desiredReplicas - currentReplicas, {
      ...moment,
      current: desiredReplicas,
    }),
  };
}
