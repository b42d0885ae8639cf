import {
  ChangeHeldError,
  CloudError,
  type CloudWarning,
  InvalidRequestError,
  type LoadBalancers,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import {
  backoffDelay,
  type Context,
  findCondition,
  isHeld,
  messageOf,
  ReconcileError,
} from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { because } from '../../cloud.js';
import type { NodeView } from '../nodes/view.js';
import { brakedCall } from './braked-call.js';
import type { DriftMode } from './holds.js';
import type { Step } from './next-step.js';
import type { Ledger } from './retry.js';
import { APPLIED_CONDITION, saveStatus, SYNC_FAILED } from './status.js';

const RETRY = { initialMs: 5000, maxMs: 300_000 };
const AWAIT_ADDRESS_MS = 5000;
/** A Service can have thousands of annotations. The condition has room for more of them. */
const MAX_EVENTS = 20;

interface Request {
  readonly step: Step;
  readonly service: Service;
  readonly backends: readonly NodeView[];
  readonly drift: DriftMode;
  /** Is filled in, however the sync ends. */
  readonly ledger: Ledger;
}

export interface Synced {
  /** With its new status. */
  readonly service: Service;
  /** Given if the sync is not finished, as when the load balancer has no address yet. */
  readonly repeatAfterMs?: number;
}

/** Brings the cloud in line with the Service. */
export async function syncLoadBalancer(
  cloud: LoadBalancers,
  { step: { reason, backendsOnly, retry }, service, backends, drift, ledger }: Request,
  given: Context,
): Promise<Synced> {
  const context = because(given, reason, service);
  const { events } = context;
  const isCheck = reason === 'LoadBalancerDrift';
  const isEnsure = !isCheck && !backendsOnly;
  const call = brakedCall(context, service, ledger, {
    drift: isCheck || retry ? drift : undefined,
    lacksDoubts: !cloud.statesDoubts,
    retry,
  });
  if (isEnsure)
    events.normal(
      service,
      'EnsuringLoadBalancer',
      'Bringing the load balancer in line with the Service',
    );
  if (backends.length === 0)
    events.warning(
      service,
      'UnAvailableLoadBalancer',
      'No Node can be a backend; `ccm doctor` says why',
    );

  let synced: Synced = { service };
  // Only a full sync can tell that a reported problem has gone with the change of Nodes.
  const hasProblem =
    drift === 'repair' && findCondition(service.status.conditions, APPLIED_CONDITION);
  if (backendsOnly && cloud.updateBackends && !hasProblem) {
    await cloud.updateBackends(service, backends, call).catch((error: unknown) => {
      throw cloudFailure('UpdateLoadBalancerFailed', error, context);
    });
  } else {
    const ensured = await cloud.ensure(service, backends, call).catch((error: unknown) =>
      // A check may end at a hold. What Kubernetes asks for is retried until it is done.
      isCheck && error instanceof ChangeHeldError
        ? undefined
        : reportFailure(service, error, context),
    );
    if (ensured) {
      const { ingress, unapplied, recheckAfterMs } = ensured;
      warnOf(unapplied, service, context);
      const saved = await saveStatus(service, { ingress, problems: unapplied }, context);
      const repeatAfterMs = ingress.length === 0 ? AWAIT_ADDRESS_MS : recheckAfterMs;
      synced = { ...synced, service: saved, repeatAfterMs };
      if (isEnsure && unapplied.length + ledger.held.length === 0)
        events.normal(service, 'EnsuredLoadBalancer', 'The load balancer is as the Service asks');
    }
  }

  const summary = [
    ...new Set(ledger.made.map(({ action, resource }) => `${action} ${resource}`)),
  ].join(', ');
  if (backendsOnly && summary)
    events.normal(service, 'UpdatedLoadBalancer', 'The load balancer has the current Nodes');
  if (isCheck && summary)
    events.warning(
      service,
      'LoadBalancerDriftRepaired',
      `The cloud differed from the Service, so: ${summary}`,
    );
  return synced;
}

/** What a reconcile throws for a provider's error. A hold is no failure, and is reported already. */
export function cloudFailure(reason: string, cause: unknown, { failures }: Context): unknown {
  if (cause instanceof ChangeHeldError && isHeld(cause.cause)) return cause.cause;
  const retryAfterMs =
    cause instanceof RetryLaterError ? cause.delayMs : backoffDelay(RETRY, failures + 1);
  return new ReconcileError(reason, messageOf(cause), { cause, retryAfterMs });
}

/** Whether what a sync threw says that nothing but an edit of the Service can change its outcome. */
export function awaitsEdit(error: unknown): boolean {
  const cause = error instanceof ReconcileError ? error.cause : undefined;
  return cause instanceof InvalidRequestError && cause.partial?.recheckAfterMs === undefined;
}

function warnOf(problems: readonly CloudWarning[], service: Service, { events }: Context): void {
  for (const { reason, message } of problems.slice(0, MAX_EVENTS))
    events.warning(service, reason, message);
}

async function reportFailure(service: Service, error: unknown, context: Context): Promise<never> {
  const { ingress, unapplied = [] } = (error instanceof CloudError && error.partial) || {};
  warnOf(unapplied, service, context);
  const invalid = error instanceof InvalidRequestError;
  const failure = { reason: invalid ? 'InvalidRequest' : SYNC_FAILED, message: messageOf(error) };
  // One failure may be a passing one, and is not worth two writes.
  const lasts = invalid || (context.failures > 0 && !(error instanceof ChangeHeldError));
  await saveStatus(
    service,
    { ingress, problems: lasts ? [failure, ...unapplied] : undefined },
    context,
  );
  throw cloudFailure(SYNC_FAILED, error, context);
}
