import {
  type CloudChange,
  InvalidRequestError,
  type LoadBalancers,
  RetryLaterError,
} from '@outtree/cloud-provider-api';
import {
  backoffDelay,
  type Context,
  findCondition,
  messageOf,
  ReconcileError,
} from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { callFor } from '../../cloud.js';
import type { NodeView } from '../nodes/view.js';
import type { Step } from './next-step.js';
import { APPLIED_CONDITION, saveStatus, SYNC_FAILED } from './status.js';

const RETRY = { initialMs: 5000, maxMs: 300_000 };

/** Brings the cloud in line with the Service, and resolves to the Service with its new status. */
export async function syncLoadBalancer(
  cloud: LoadBalancers,
  step: Step,
  service: Service,
  backends: readonly NodeView[],
  context: Context,
): Promise<Service> {
  const { events } = context;
  const changes: CloudChange[] = [];
  const call = callFor(context, service, (change) => changes.push(change));
  if (step === 'ensure')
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

  let saved = service;
  let complete = true;
  // Only a full sync can tell that a reported problem has gone with the change of Nodes.
  if (
    step === 'update-backends' &&
    cloud.updateBackends &&
    !findCondition(service.status.conditions, APPLIED_CONDITION)
  ) {
    await cloud.updateBackends(service, backends, call).catch((error: unknown) => {
      throw cloudFailure('UpdateLoadBalancerFailed', error, context);
    });
  } else {
    const { ingress, unapplied } = await cloud
      .ensure(service, backends, call)
      .catch((error: unknown) => reportFailure(service, error, context));
    for (const { reason, message } of unapplied) events.warning(service, reason, message);
    saved = await saveStatus(service, { ingress, problems: unapplied }, context);
    complete = unapplied.length === 0;
  }

  const summary = [...new Set(changes.map(({ action, resource }) => `${action} ${resource}`))].join(
    ', ',
  );
  if (step === 'ensure' && complete)
    events.normal(service, 'EnsuredLoadBalancer', 'The load balancer is as the Service asks');
  if (step === 'update-backends' && summary)
    events.normal(service, 'UpdatedLoadBalancer', 'The load balancer has the current Nodes');
  if (step === 'check-drift' && summary)
    events.warning(
      service,
      'LoadBalancerDriftRepaired',
      `The cloud differed from the Service, so: ${summary}`,
    );
  return saved;
}

export function cloudFailure(
  reason: string,
  cause: unknown,
  { failures }: Context,
): ReconcileError {
  const retryAfterMs =
    cause instanceof RetryLaterError ? cause.delayMs : backoffDelay(RETRY, failures + 1);
  return new ReconcileError(reason, messageOf(cause), { cause, retryAfterMs });
}

async function reportFailure(service: Service, error: unknown, context: Context): Promise<never> {
  const invalid = error instanceof InvalidRequestError;
  // One failure may be a passing one, and is not worth two writes.
  if (!context.planning && (invalid || context.failures > 0)) {
    await saveStatus(
      service,
      {
        problems: [{ reason: invalid ? 'InvalidRequest' : SYNC_FAILED, message: messageOf(error) }],
      },
      context,
    );
  }
  throw cloudFailure(SYNC_FAILED, error, context);
}
