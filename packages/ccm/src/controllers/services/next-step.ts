import { isEqual } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { requestOf } from './eligibility.js';
import { type DriftMode, isHeldAsItIs } from './holds.js';
import type { Attempt } from './retry.js';

/** Why the cloud is asked. It is the reason of each change that follows. */
export type Reason = 'FirstSync' | 'ServiceChanged' | 'NodesChanged' | 'LoadBalancerDrift';

/** What the last sync of a Service worked from. */
export interface Applied {
  readonly service: Service;
  /** Counts the changes to the Nodes that concern this load balancer. */
  readonly nodesVersion?: number;
  readonly driftCheckAt: number;
  /** The reason of a sync that failed, got no address or waits for the cloud, and so is repeated in full. */
  readonly unfinished?: Reason;
  /** How that sync failed, if it did. */
  readonly attempt?: Attempt;
  /** A hold lapses in a reconcile that does not meet it, so each one must look. */
  readonly mustCheck?: boolean;
}

export interface Step {
  readonly reason: Reason;
  readonly backendsOnly?: boolean;
  /** Given if the sync may only carry on with this attempt, and must repair no drift. */
  readonly retry?: Attempt;
}

const NODES: Step = { reason: 'NodesChanged', backendsOnly: true };
const DRIFT: Step = { reason: 'LoadBalancerDrift' };

/** Whether the whole Service is still to be applied, even if that repairs drift. */
export function isDueInFull({ service, unfinished, attempt }: Applied, drift?: DriftMode): boolean {
  if (!unfinished || unfinished === DRIFT.reason) return false;
  // What has no address yet cannot drift.
  return !(drift === 'report' && attempt?.isStuck && service.status.loadBalancer?.ingress);
}

/** The least that must be asked of the cloud. */
export function nextSteps(
  service: Service,
  applied: Applied | undefined,
  nodesVersion: number,
  now: number,
  drift?: DriftMode,
): Step[] {
  if (!applied) {
    if (isHeldAsItIs(service)) return [{ ...NODES, reason: 'FirstSync' }, DRIFT];
    return [{ reason: service.status.loadBalancer?.ingress ? 'FirstSync' : 'ServiceChanged' }];
  }
  if (!isEqual(requestOf(applied.service), requestOf(service)))
    return [{ reason: 'ServiceChanged' }];
  const { unfinished, attempt, mustCheck = false, driftCheckAt } = applied;
  const nodes = applied.nodesVersion === nodesVersion ? [] : [NODES];
  // The Nodes do not wait for a check that keeps failing.
  if (unfinished && unfinished !== DRIFT.reason) {
    if (isDueInFull({ ...applied, service }, drift)) return [{ reason: unfinished }];
    return [...nodes, { reason: unfinished, retry: attempt }];
  }
  // An overwritten status waits for this too: its writer would answer each repair at once.
  const isDue = unfinished !== undefined || mustCheck || now >= driftCheckAt;
  return [...nodes, ...(isDue ? [DRIFT] : [])];
}
