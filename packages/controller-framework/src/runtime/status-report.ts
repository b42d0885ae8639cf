// Pure: the status that follows from how a reconcile ended.

import { isHeld, messageOf } from '../support/errors.js';
import { withCondition, withoutCondition } from '../values/condition.js';
import type { KubeObject } from '../values/object.js';
import { ReconcileError } from './outcome.js';
import type { Wait } from './waits.js';

const MAX_MESSAGE_LENGTH = 2000;

export interface StatusCondition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
  readonly observedGeneration?: number;
  readonly lastTransitionTime?: string;
}

export interface Status {
  readonly observedGeneration?: number;
  readonly conditions?: readonly StatusCondition[];
}

export interface Ending {
  /** What `setStatus` was given, in order. */
  readonly fields: readonly Status[];
  readonly waits: readonly Wait[];
  readonly failure?: { readonly error: unknown };
  /** The reconcile lost a race and runs again at once, so it says nothing of readiness. */
  readonly isUndecided: boolean;
}

/** `object` is the one that was reconciled, and `stored` may be the status of a later version. */
export function statusAfter(
  { metadata }: KubeObject,
  stored: Status | undefined,
  ending: Ending,
  now: number,
): Status {
  const { generation: observedGeneration } = metadata;
  const { fields, failure, isUndecided } = ending;
  const error = failure?.error;
  const ready = readyAfter(ending);
  const isStalled = error instanceof ReconcileError && error.terminal;
  const verdicts = isUndecided
    ? []
    : [ready, ...(isStalled ? [{ ...ready, type: 'Stalled', status: 'True' }] : [])];
  const kept =
    isUndecided || isStalled
      ? (stored?.conditions ?? [])
      : withoutCondition(stored?.conditions, 'Stalled');
  const conditions = [...fields.flatMap((each) => each.conditions ?? []), ...verdicts].reduce<
    readonly StatusCondition[]
  >(
    (all, each) =>
      withCondition(
        all,
        { ...each, message: each.message.slice(0, MAX_MESSAGE_LENGTH), observedGeneration },
        now,
      ),
    kept,
  );
  return {
    ...fields.reduce((all, each) => ({ ...all, ...each }), stored),
    ...(!isUndecided && { observedGeneration }),
    conditions: conditions.length > 0 ? conditions : undefined,
  };
}

function readyAfter({ failure, waits }: Ending): StatusCondition {
  const unready = (reason: string, message: string): StatusCondition => ({
    type: 'Ready',
    status: 'False',
    reason,
    message,
  });
  if (failure) {
    const { error } = failure;
    const reason = error instanceof ReconcileError ? error.reason : 'ReconcileFailed';
    return unready(isHeld(error) ? 'ChangeHeld' : reason, messageOf(error));
  }
  // Children are applied side by side, so their order is chance.
  const sorted = waits.toSorted((a, b) => (a.message < b.message ? -1 : 1));
  if (sorted[0]) return unready(sorted[0].reason, sorted.map(({ message }) => message).join('; '));
  return { type: 'Ready', status: 'True', reason: 'Reconciled', message: '' };
}
