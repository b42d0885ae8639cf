import type { CloudWarning, Ingress } from '@outtree/cloud-provider-api';
import {
  type Context,
  findCondition,
  isEquivalent,
  timestamp,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';

/** Present, and False, only while something is wrong, so a healthy Service needs no write. */
export const APPLIED_CONDITION = 'LoadBalancerApplied';
export const SYNC_FAILED = 'SyncLoadBalancerFailed';

interface Report {
  /** Left as it is unless given. */
  readonly ingress?: readonly Ingress[];
  /** What is not as the Service asks. */
  readonly problems: readonly CloudWarning[];
}

/** The strategic patch that makes the status say this, or `undefined` if it does. */
export function statusPatch(
  { status }: Service,
  { ingress, problems }: Report,
  now: number,
): object | undefined {
  // The API server fills in the mode of an IP.
  const addressesOf = (entries: readonly Ingress[] = []): unknown =>
    entries.map(({ hostname, ip, ipMode }) => [hostname, ip, ip && (ipMode ?? 'VIP')]);
  const moved =
    ingress && !isEquivalent(addressesOf(status.loadBalancer?.ingress), addressesOf(ingress));
  const condition = conditionChange(
    findCondition(status.conditions, APPLIED_CONDITION),
    problems,
    now,
  );
  if (!moved && !condition) return undefined;
  return {
    status: {
      ...(moved && { loadBalancer: { ingress: ingress.length > 0 ? ingress : null } }),
      ...(condition && { conditions: [condition] }),
    },
  };
}

function conditionChange(
  current: (CloudWarning & { lastTransitionTime: string }) | undefined,
  problems: readonly CloudWarning[],
  now: number,
): object | undefined {
  const [first] = problems;
  if (!first) return current && { type: APPLIED_CONDITION, $patch: 'delete' };
  const message = problems.map((problem) => problem.message).join('; ');
  // The cloud's errors can hold a new request ID each time.
  if (
    current?.reason === first.reason &&
    (current.message === message || first.reason === SYNC_FAILED)
  )
    return undefined;
  return {
    type: APPLIED_CONDITION,
    status: 'False',
    reason: first.reason,
    message,
    lastTransitionTime: current?.lastTransitionTime ?? timestamp(now),
  };
}

export async function saveStatus(
  service: Service,
  report: Report,
  { client, clock }: Context,
): Promise<Service> {
  const patch = statusPatch(service, report, clock.now());
  return patch
    ? client.strategicPatch(Service, service, patch, { subresource: 'status' })
    : service;
}
