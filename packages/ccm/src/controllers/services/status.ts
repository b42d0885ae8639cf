import {
  CHANGE_HELD_CONDITION,
  type CloudWarning,
  type Ingress,
} from '@outtree/cloud-provider-api';
import {
  type Context,
  findCondition,
  isEquivalent,
  timestamp,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';

/** Present, and False, only while something is wrong, so a healthy Service needs no write. */
export const APPLIED_CONDITION = 'LoadBalancerApplied';
export const PAUSED_CONDITION = 'LoadBalancerPaused';
export const SYNC_FAILED = 'SyncLoadBalancerFailed';

/** The API server allows 32 KiB, and a character may take three bytes. */
const MAX_MESSAGE_LENGTH = 10_000;

/** What is not given is left as it is. */
interface Report {
  readonly ingress?: readonly Ingress[];
  /** What is not as the Service asks. */
  readonly problems?: readonly CloudWarning[];
  /** The message of each condition, or `null` for none. */
  readonly paused?: string | null;
  readonly held?: string | null;
}

interface Statement extends CloudWarning {
  readonly status: 'True' | 'False';
}

/** The strategic patch that makes the status say this, or `undefined` if it does. */
export function statusPatch(
  { status }: Service,
  { ingress, problems, paused, held }: Report,
  now: number,
): object | undefined {
  // The API server fills in the mode of an IP.
  const addressesOf = (entries: readonly Ingress[] = []): unknown =>
    entries.map(({ hostname, ip, ipMode }) => [hostname, ip, ip && (ipMode ?? 'VIP')]);
  const moved =
    ingress && !isEquivalent(addressesOf(status.loadBalancer?.ingress), addressesOf(ingress));
  const change = (type: string, wanted: Statement | undefined): object[] =>
    conditionChange(type, findCondition(status.conditions, type), wanted, now);
  const flag = (type: string, reason: string, message: string | null | undefined): object[] =>
    message === undefined
      ? []
      : change(type, message ? { status: 'True', reason, message } : undefined);
  const conditions = [
    ...(problems ? change(APPLIED_CONDITION, statementOf(problems)) : []),
    ...flag(PAUSED_CONDITION, 'Paused', paused),
    ...flag(CHANGE_HELD_CONDITION, 'ChangeHeld', held),
  ];
  if (!moved && conditions.length === 0) return undefined;
  return {
    status: {
      ...(moved && { loadBalancer: { ingress: ingress.length > 0 ? ingress : null } }),
      ...(conditions.length > 0 && { conditions }),
    },
  };
}

function statementOf(problems: readonly CloudWarning[]): Statement | undefined {
  const message = problems
    .map((problem) => problem.message)
    .join('; ')
    .slice(0, MAX_MESSAGE_LENGTH);
  return problems[0] && { status: 'False', reason: problems[0].reason, message };
}

function conditionChange(
  type: string,
  current: (CloudWarning & { lastTransitionTime: string }) | undefined,
  wanted: Statement | undefined,
  now: number,
): object[] {
  if (!wanted) return current ? [{ type, $patch: 'delete' }] : [];
  const gist = (message: string): string =>
    // The cloud's errors can hold a new request ID or time at each try.
    wanted.reason === SYNC_FAILED
      ? message.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '' : word))
      : message;
  if (current?.reason === wanted.reason && gist(current.message) === gist(wanted.message))
    return [];
  return [{ type, ...wanted, lastTransitionTime: current?.lastTransitionTime ?? timestamp(now) }];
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
