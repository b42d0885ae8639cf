// Pure: which changes to a load balancer wait for an operator, and how a Service remembers that.

import { createHash } from 'node:crypto';
import { CHANGE_HELD_CONDITION, type CloudChange } from '@outtree/cloud-provider-api';
import { findCondition } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { requestOf } from './eligibility.js';
import { type Attempt, isPartOfRetry } from './retry.js';

export type DriftMode = 'repair' | 'report' | 'off';

export interface Scrutiny {
  /** Given in a check for drift, where Kubernetes has asked for nothing. */
  readonly drift?: DriftMode;
  /** The provider leaves it to us to doubt its removals. */
  readonly lacksDoubts?: boolean;
  /** Given beside `drift` in the retry of this attempt, whose own changes are no drift. */
  readonly retry?: Attempt;
}

/** The API server allows 32 KiB. */
const MAX_MESSAGE_LENGTH = 30_000;

export function isRemoval({ removes, action }: CloudChange): boolean {
  return removes ?? action === 'delete';
}

/** Why the change is held, if it is. `made` are those that the same call has made before it. */
export function causeToHold(
  change: CloudChange,
  service: Service,
  { drift: mode, lacksDoubts, retry }: Scrutiny,
  made: readonly CloudChange[] = [],
): string | undefined {
  if (change.doubt) return change.doubt;
  const drift = retry && isPartOfRetry(retry, change, made) ? undefined : mode;
  const what = `${change.action} ${change.resource} ${change.name}`;
  if (drift && drift !== 'repair')
    return `--drift is ${drift}, and the repair begins with: ${what}`;
  if (!lacksDoubts || !isRemoval(change)) return undefined;
  const cause = `nothing in Kubernetes asks to ${what} (${JSON.stringify(change.before ?? 'all')})`;
  // An unrelated change in Kubernetes does not let through what a check has held.
  return (drift ?? heldIn(service).includes(cause)) ? cause : undefined;
}

/** The message of the condition. A restarted ccm only checks a Service that it shows as `isApplied`. */
export function heldMessage(
  service: Service,
  causes: readonly string[],
  isApplied = true,
): string | undefined {
  if (causes.length === 0) return undefined;
  const text = [...new Set(causes)].join(', and ').slice(0, MAX_MESSAGE_LENGTH);
  const message = `Held, because ${text}. The event ChangeHeld says how to release it.`;
  return isApplied ? `${message} ${stampOf(service)}` : message;
}

/** Whether a change was held, and the Service has not been edited since. */
export function isHeldAsItIs(service: Service): boolean {
  return heldIn(service).endsWith(stampOf(service));
}

function heldIn({ status }: Service): string {
  return findCondition(status.conditions, CHANGE_HELD_CONDITION)?.message ?? '';
}

function stampOf(service: Service): string {
  const digest = createHash('sha256')
    .update(JSON.stringify(requestOf(service)))
    .digest('hex');
  return `(request ${digest.slice(0, 8)})`;
}
