import {
  type Context,
  findCondition,
  getOrCreate,
  withCondition,
  withoutCondition,
} from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';

type Status = HorizontalPodAutoscaler['status'];
type ConditionType = 'AbleToScale' | 'ScalingActive' | 'ScalingLimited' | 'ScaledToZero';

/** Collects the status and the events of one pass. */
export class Report {
  status: Status;
  failed = false;
  /** What the new number of replicas follows. */
  basis = 'the limits minReplicas and maxReplicas';

  constructor(
    private readonly autoscaler: HorizontalPodAutoscaler,
    private readonly context: Pick<Context, 'events' | 'clock'>,
    /** By reason, our message when we first met a condition of upstream's. It outlives the pass. */
    private readonly inherited: Map<string, string>,
  ) {
    this.status = autoscaler.status;
  }

  set(fields: Partial<Status>): void {
    this.status = { ...this.status, ...fields };
  }

  condition(type: ConditionType, holds: boolean, reason: string, message: string): void {
    const status = holds ? 'True' : 'False';
    const stored = findCondition(this.autoscaler.status.conditions, type);
    const [said] =
      stored?.status === status &&
      stored.reason === reason &&
      this.#saysTheSame(stored.message, reason, message)
        ? [stored]
        : withCondition(
            stored && [stored],
            { type, status, reason, message },
            this.context.clock.now(),
          );
    const { conditions = [], observedGeneration } = this.status;
    const next = said && { ...said, ...(observedGeneration && { observedGeneration }) };
    const all = findCondition(conditions, type)
      ? conditions.map((each) => (each.type === type ? next : each))
      : [...conditions, next];
    this.set({ conditions: all.flatMap((each) => each ?? []) });
  }

  drop(type: ConditionType): void {
    this.set({ conditions: withoutCondition(this.status.conditions, type) });
  }

  warn(reason: string, message: string): void {
    this.failed = true;
    this.context.events.warning(this.autoscaler, reason, message);
  }

  /** Sets the condition to False, and warns. */
  fail(type: ConditionType, reason: string, message: string, eventReason = reason): void {
    this.condition(type, false, reason, message);
    this.warn(eventReason, message);
  }

  /**
   * A swap should write nothing, so a message of upstream's stands until ours for it changes. All
   * of upstream's begin in lower case, and none of ours.
   */
  #saysTheSame(stored: string | undefined, reason: string, message: string): boolean {
    const isOurs = /^[A-Z]/.test(stored ?? '');
    return message === (isOurs ? stored : getOrCreate(this.inherited, reason, () => message));
  }
}
