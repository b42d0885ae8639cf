import {
  type Context,
  findCondition,
  getOrCreate,
  timestamp,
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
    const lasting = stored?.status === status ? stored : undefined;
    const lastTransitionTime = lasting?.lastTransitionTime ?? timestamp(this.context.clock.now());
    const said =
      lasting?.reason === reason && this.#saysTheSame(lasting.message, reason, message)
        ? lasting
        : { type, status, reason, message, lastTransitionTime };
    const { conditions = [], observedGeneration } = this.status;
    const next = observedGeneration ? { ...said, observedGeneration } : said;
    const at = conditions.findIndex((each) => each.type === type);
    this.set({ conditions: at < 0 ? [...conditions, next] : conditions.with(at, next) });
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
