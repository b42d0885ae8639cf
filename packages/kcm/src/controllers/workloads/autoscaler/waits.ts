import { findCondition, type Wait } from '@outtree/controller-framework';
import type { HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { timeOf } from '../../../waits.js';

type Status = HorizontalPodAutoscaler['status'];
type Way = Pick<Wait, 'remedy' | 'risk'>;

const MAY_SCALE_DOWN = 'Once it works, it may also scale the workload down';
const NO_REQUEST = /needs a request for|request none of/;

/** `status` is as this pass leaves it. A condition after the first that fails is out of date. */
export function autoscalerWaits(
  { metadata, spec, status: stored }: HorizontalPodAutoscaler,
  status: Status,
  ownMessages: ReadonlyMap<string, string>,
): Wait[] {
  const [able, active, limited] = ['AbleToScale', 'ScalingActive', 'ScalingLimited'].map((type) =>
    findCondition(status.conditions, type),
  );
  const failed = [able, active].find((condition) => condition?.status === 'False');
  const shown = failed ?? (limited?.reason === 'TooManyReplicas' ? limited : undefined);
  if (!shown) {
    const message =
      'The metrics ask for fewer replicas, and it scales down only after its stabilization window';
    return able?.reason === 'ScaleDownStabilized' ? [{ reason: able.reason, message }] : [];
  }
  const { reason = '', message: said = '', lastTransitionTime } = shown;
  // A message of upstream's, which begins in lower case, stays in the status and may be out of date.
  const message = (/^[a-z]/.test(said) ? ownMessages.get(reason) : undefined) ?? said;
  if (reason === 'ScalingDisabled')
    return [{ reason, message, remedy: 'Scale the target to at least 1' }];
  const since = timeOf(stored.conditions?.length ? lastTransitionTime : metadata.creationTimestamp);
  if (failed) {
    const clearer = message.replace(
      /the API server answered 404.*/,
      'its metrics API is not installed',
    );
    return [{ reason, message: clearer, since, ...wayOut(reason, message) }];
  }
  return [
    {
      reason,
      message: `The metrics ask for more than its maxReplicas of ${spec.maxReplicas}`,
      since,
      remedy: 'Raise maxReplicas',
      risk: 'More pods cost more, and put more load on whatever they call',
    },
  ];
}

function wayOut(reason: string, message: string): Way {
  if (reason === 'FailedGetScale')
    return { remedy: 'Create the target, or correct spec.scaleTargetRef', risk: MAY_SCALE_DOWN };
  if (NO_REQUEST.test(message))
    return {
      remedy:
        'Give every container a request for that resource, or use a target of type AverageValue',
      risk: 'A change of the template replaces all pods of the workload',
    };
  if (!/^FailedGet\w+Metric$/.test(reason)) return {};
  const server = reason.includes('Resource')
    ? 'metrics-server'
    : 'the adapter that serves this metric';
  return {
    remedy: `Install or repair ${server}, and check that the pods are ready`,
    risk: MAY_SCALE_DOWN,
  };
}
