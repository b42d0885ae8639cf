import { findCondition } from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { greatest, least, sumOf } from '../../../numbers.js';

type Spec = HorizontalPodAutoscaler['spec'];
type Rules = NonNullable<NonNullable<Spec['behavior']>['scaleUp']>;

/** The longest window and the longest period that the API accepts. */
const LONGEST_LOOK_BACK_MS = 3_600_000;

export interface Dated {
  readonly at: number;
  readonly count: number;
}

/** What an autoscaler remembers. It is lost when the leader changes. */
export interface History {
  readonly recommendations: readonly Dated[];
  /** Replicas added, or removed if negative. */
  readonly changes: readonly Dated[];
  /** The `lastScaleTime` that this manager last reported. */
  readonly scaledAt?: string;
  /** A change that got no reply, and the count before it. */
  readonly unconfirmed?: Dated & { readonly from: number };
}

interface Damped {
  readonly replicas: number;
  /** The reason of `AbleToScale`. */
  readonly stability: 'ReadyForNewScale' | 'ScaleUpStabilized' | 'ScaleDownStabilized';
  /** The reason of `ScalingLimited`, if it is. */
  readonly limit?: 'TooManyReplicas' | 'TooFewReplicas' | 'ScaleUpLimit' | 'ScaleDownLimit';
}

export interface Moment {
  readonly current: number;
  readonly now: number;
  readonly defaultDownWindowMs: number;
}

/**
 * Starting from the current count means that a new leader waits a whole window to scale down. One
 * that rests at its minimum cannot fall, and so keeps the conditions that it has.
 */
export function firstHistory(
  { spec, status }: HorizontalPodAutoscaler,
  { current, now }: Moment,
): History {
  const rests =
    current === spec.minReplicas &&
    findCondition(status.conditions, 'ScalingLimited')?.reason === 'TooFewReplicas';
  return { recommendations: [{ at: now, count: rests ? 0 : current }], changes: [] };
}

/** A change that got no reply counts against the rate policies, unless it was evidently not made. */
export function settleHistory({ unconfirmed, ...history }: History, { current }: Moment): History {
  return unconfirmed && current !== unconfirmed.from
    ? { ...history, changes: [...history.changes, unconfirmed] }
    : history;
}

export function remember(
  entries: readonly Dated[],
  count: number,
  { now, defaultDownWindowMs }: Moment,
): Dated[] {
  return [
    ...since(entries, now - Math.max(LONGEST_LOOK_BACK_MS, defaultDownWindowMs)),
    { at: now, count },
  ];
}

/** Holds what the metrics propose to the stabilisation windows, the rates and the bounds. */
export function damp(
  { behavior, minReplicas = 1, maxReplicas }: Spec,
  proposed: number,
  history: History,
  moment: Moment,
): Damped {
  const { current, now, defaultDownWindowMs } = moment;
  const recent = (windowMs: number): number[] => [
    proposed,
    ...since(history.recommendations, now - windowMs).map(({ count }) => count),
  ];
  const downSeconds = behavior?.scaleDown?.stabilizationWindowSeconds;
  const highest = Math.max(
    ...recent(downSeconds === undefined ? defaultDownWindowMs : downSeconds * 1000),
  );
  const lowest = Math.min(...recent((behavior?.scaleUp?.stabilizationWindowSeconds ?? 0) * 1000));
  const stable = behavior ? Math.min(Math.max(current, lowest), highest) : highest;
  const held = behavior && proposed >= current ? 'ScaleUpStabilized' : 'ScaleDownStabilized';
  const stability = stable === proposed ? 'ReadyForNewScale' : held;

  const ceiling = behavior ? reach(behavior.scaleUp, 1, history, moment) : Math.max(2 * current, 4);
  const floor = behavior ? reach(behavior.scaleDown, -1, history, moment) : 0;
  if (stable > Math.min(ceiling, maxReplicas))
    return {
      stability,
      replicas: Math.min(ceiling, maxReplicas),
      limit: ceiling < maxReplicas ? 'ScaleUpLimit' : 'TooManyReplicas',
    };
  if (stable < Math.max(floor, minReplicas))
    return {
      stability,
      replicas: Math.max(floor, minReplicas),
      limit: floor > minReplicas ? 'ScaleDownLimit' : 'TooFewReplicas',
    };
  return { stability, replicas: stable };
}

/** The furthest that the policies let the count go in this direction. */
function reach(
  rules: Rules | undefined,
  direction: 1 | -1,
  { changes }: History,
  { current, now }: Moment,
): number {
  if (!rules?.policies?.length || rules.selectPolicy === 'Disabled') return current;
  const steps = rules.policies.map(({ type, value, periodSeconds }) => {
    const start = current - sumOf(since(changes, now - periodSeconds * 1000), ({ count }) => count);
    const round = direction > 0 ? Math.ceil : Math.trunc;
    const end =
      type === 'Pods' ? start + direction * value : round(start * (1 + (direction * value) / 100));
    return direction * (end - current);
  });
  return (
    current + direction * Math.max(rules.selectPolicy === 'Min' ? least(steps) : greatest(steps), 0)
  );
}

function since(entries: readonly Dated[], time: number): Dated[] {
  return entries.filter(({ at }) => at > time);
}
