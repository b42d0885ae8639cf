import {
  findCondition,
  type Finding,
  type Inquiry,
  isConditionTrue,
  isDeleting,
  annotationOf,
  type Wait,
} from '@outtree/controller-framework';
import {
  Node,
  PersistentVolumeClaim,
  type Pod,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { classOf } from '../controllers/storage/binder/matching.js';
import { SELECTED_NODE } from '../controllers/storage/binder/names.js';
import { claimNameOf } from '../controllers/storage/claims.js';
import { isNodeReady } from '../views/nodes.js';
import { listed, refer, timeOf } from '../waits.js';
import { containerWaits, endOf } from './containers.js';

/** Why a pod is not ready, or does not go. */
export async function explainPod(pod: Pod, inquiry: Inquiry): Promise<Finding[]> {
  const { metadata, spec, status } = pod;
  const { reader, clock, waits } = inquiry;
  const hasEnded = status.phase === 'Succeeded' || status.phase === 'Failed';
  if (!isDeleting(pod) && hasEnded) return [endOf(pod)];
  if (!isDeleting(pod) && isConditionTrue(status.conditions, 'Ready')) return ['It is ready'];
  if (!spec.nodeName)
    return isDeleting(pod) ? [] : schedulingWaits(pod, await lackingClaims(pod, inquiry));

  const node = await reader.get(Node, { name: spec.nodeName });
  const lost = node && isNodeReady(node) ? [] : [refer(Node, spec.nodeName)];
  if (isDeleting(pod)) return terminationWaits(pod, lost, clock.now());
  const since = timeOf(
    findCondition(status.conditions, 'Ready')?.lastTransitionTime ?? metadata.creationTimestamp,
  );
  if (lost.length > 0)
    return [
      {
        reason: 'NodeNotReady',
        message: `Its Node ${spec.nodeName} is not ready`,
        objects: lost,
        since,
      },
    ];
  // No container starts before the volumes are attached.
  return waits.length > 0 ? [] : containerWaits(pod).map((wait) => ({ ...wait, since }));
}

export function terminationWaits(
  { metadata, spec }: Pod,
  lostNode: Wait['objects'],
  now: number,
): Wait[] {
  if (!metadata.deletionGracePeriodSeconds) return [];
  const deadline = Date.parse(metadata.deletionTimestamp ?? '');
  const kubelet = `the kubelet on ${spec.nodeName ?? ''}`;
  if (deadline > now)
    return [
      {
        reason: 'Terminating',
        message: `It is deleted, and ${kubelet} has until ${metadata.deletionTimestamp ?? ''} to stop it`,
        objects: lostNode,
      },
    ];
  return [
    {
      reason: 'TerminationOverdue',
      message: `Its grace period is over, and ${kubelet} has not confirmed that it stopped`,
      objects: lostNode,
      since: deadline,
      remedy:
        'See the log of that kubelet. As a last resort, delete the pod with --force --grace-period=0',
      risk: 'After a forced deletion its containers may still run and write, beside those of its replacement',
    },
  ];
}

export function schedulingWaits(
  { metadata, spec, status }: Pod,
  claims: readonly string[],
): Wait[] {
  const scheduled = findCondition(status.conditions, 'PodScheduled');
  const since = timeOf(scheduled?.lastTransitionTime ?? metadata.creationTimestamp);
  if (spec.schedulingGates?.length)
    return [
      {
        reason: 'SchedulingGated',
        message: `It is held by the scheduling gates ${listed(spec.schedulingGates.map(({ name }) => name))}`,
        since,
        remedy: 'See the controller that set each gate, or remove the gates from the pod',
        risk: 'The pod then starts without whatever the gate waited for',
      },
    ];
  if (claims.length > 0)
    return [
      {
        reason: 'ClaimNotUsable',
        message: `It cannot be scheduled without the claims ${listed(claims)}`,
        objects: claims.map((name) => refer(PersistentVolumeClaim, name, metadata.namespace)),
        since,
      },
    ];
  if (scheduled?.status === 'False')
    return [
      {
        reason: 'Unschedulable',
        message: `No Node fits it: ${scheduled.message ?? scheduled.reason ?? ''}`,
        since,
        remedy:
          "Add or free a Node that fits, or relax the pod's requests, selectors and tolerations",
        risk: 'With lower requests or fewer constraints, it may run where it works badly',
      },
    ];
  const scheduler = spec.schedulerName ?? 'default-scheduler';
  return [
    {
      reason: 'NotScheduled',
      message: `The scheduler ${scheduler} has not looked at it`,
      since,
      remedy: `Check that ${scheduler} runs`,
    },
  ];
}

/** The claims that are missing, deleted or unbound, but for those that wait for this pod's Node. */
async function lackingClaims(pod: Pod, { reader }: Inquiry): Promise<string[]> {
  const lacking: string[] = [];
  const names = new Set(pod.spec.volumes?.flatMap((volume) => claimNameOf(pod, volume) ?? []));
  if (names.size === 0) return lacking;
  const claims = await reader.list(PersistentVolumeClaim, { namespace: pod.metadata.namespace });
  const byName = new Map(claims.map((claim) => [claim.metadata.name, claim]));
  const isDelayed = async (claim: PersistentVolumeClaim): Promise<boolean> =>
    !claim.spec.volumeName &&
    annotationOf(claim, SELECTED_NODE) === undefined &&
    (await reader.list(StorageClass)).some(
      ({ metadata, volumeBindingMode }) =>
        metadata.name === classOf(claim) && volumeBindingMode === 'WaitForFirstConsumer',
    );
  for (const name of names) {
    const claim = byName.get(name);
    if (
      !claim ||
      isDeleting(claim) ||
      !(claim.status.phase === 'Bound' || (await isDelayed(claim)))
    )
      lacking.push(name);
  }
  return lacking;
}
