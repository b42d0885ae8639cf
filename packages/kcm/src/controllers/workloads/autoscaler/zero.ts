import { type FeatureGates, findCondition, isConditionTrue } from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import type { Report } from './report.js';

const SCALED_TO_ZERO = 'ScaledToZero';

/** What tells a target that its autoscaler put to zero from one that a person paused. */
export type ZeroRule = 'minimum' | 'condition' | 'nothing';

export function zeroRuleOf(gates: Pick<FeatureGates, 'enabled'>): ZeroRule {
  if (!gates.enabled('HPAScaledToZeroCondition')) return 'minimum';
  return gates.enabled('HPAScaleToZero') ? 'condition' : 'nothing';
}

/** Whether a target that is at zero may be scaled up. */
export function mayWake({ spec, status }: HorizontalPodAutoscaler, rule: ZeroRule): boolean {
  if (rule !== 'condition') return rule === 'minimum' && spec.minReplicas === 0;
  if (isConditionTrue(status.conditions, SCALED_TO_ZERO)) return true;
  // Only a manager from before the condition leaves an autoscaler active at zero without it.
  const { reason = 'ScalingDisabled' } = findCondition(status.conditions, 'ScalingActive') ?? {};
  return (
    spec.minReplicas === 0 &&
    reason !== 'ScalingDisabled' &&
    !status.currentReplicas &&
    !status.desiredReplicas
  );
}

/** Says whether the target is at zero by its autoscaler's doing. */
export function recordZero(report: Report, rule: ZeroRule, isAsleep: boolean): void {
  if (rule === 'nothing') report.drop(SCALED_TO_ZERO);
  if (rule !== 'condition') return;
  if (isAsleep)
    report.condition(SCALED_TO_ZERO, true, SCALED_TO_ZERO, 'The target was scaled to zero');
  else report.condition(SCALED_TO_ZERO, false, 'NotScaledToZero', 'The target has replicas');
}

/**
 * Brings the record in line with the replicas that a pass finds, and says whether the target is
 * paused. A record that outlived its cause would wake the target from a later pause.
 */
export function surveyZero(
  autoscaler: HorizontalPodAutoscaler,
  current: number,
  rule: ZeroRule,
  report: Report,
): { readonly isPaused: boolean } {
  const isAsleep = current === 0 && mayWake(autoscaler, rule);
  if (isAsleep !== isConditionTrue(autoscaler.status.conditions, SCALED_TO_ZERO))
    recordZero(report, rule, isAsleep);
  return { isPaused: current === 0 && !isAsleep };
}
