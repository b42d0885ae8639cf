// Objects whose own status tells what is wrong with them.
import {
  findCondition,
  type Finding,
  type Inquiry,
  isDeleting,
  type KubeObject,
  lookup,
  Quantity,
  type Wait,
} from '@outtree/controller-framework';
import {
  EndpointSlice,
  type Job,
  type Node,
  type ResourceQuota,
  Service,
  type VolumeAttachment,
} from '@outtree/controller-framework/kinds';
import { endOf } from '../controllers/batch/finished.js';
import { remedyOf } from '../controllers/storage/attach/explanations.js';
import type { Condition } from '../kinds.js';
import { refer, timeOf } from '../waits.js';

export function explainNode({ metadata, status }: Node): Wait[] {
  const ready = findCondition(status.conditions, 'Ready');
  if (ready?.status === 'True') return [];
  return [
    {
      reason: 'NodeNotReady',
      message: `It is not ready: ${ready?.message ?? ready?.reason ?? 'its kubelet has reported nothing'}`,
      since: timeOf(ready?.lastTransitionTime ?? metadata.creationTimestamp),
      remedy: 'Repair the machine or its kubelet. If the machine is gone for good, delete the Node',
      risk: 'If the machine of a deleted Node still runs, its pods run twice',
    },
  ];
}

export function explainAttachment(attachment: VolumeAttachment): Wait[] {
  const { metadata, spec, status } = attachment;
  const isLeaving = isDeleting(attachment);
  if (status.attached && !isLeaving) return [];
  const error = isLeaving ? status.detachError : status.attachError;
  const task = isLeaving
    ? `detach the volume from ${spec.nodeName}`
    : `attach the volume to ${spec.nodeName}`;
  const since = timeOf(metadata.deletionTimestamp ?? metadata.creationTimestamp);
  if (!error)
    return [
      {
        reason: 'DriverSilent',
        message: `The driver ${spec.attacher} has yet to ${task}`,
        since,
        remedy: `If this lasts, check that the controller of ${spec.attacher} runs`,
      },
    ];
  return [
    {
      reason: isLeaving ? 'FailedDetachVolume' : 'FailedAttachVolume',
      message: `The driver ${spec.attacher} cannot ${task}: ${error.message ?? ''}`,
      since,
      remedy: `Mend what the driver reports, and it tries again by itself; ${remedyOf(spec.attacher)}`,
      risk: 'Detaching a disk by force in the cloud can lose the writes that are under way',
    },
  ];
}

export function explainQuota({ status: { hard = {}, used } }: ResourceQuota): string[] {
  return Object.entries(hard).flatMap(([resource, limit]) => {
    const amount = lookup(used, resource);
    return amount !== undefined && Quantity.parse(amount).compare(Quantity.parse(limit)) >= 0
      ? `It is used up for ${resource}, with ${amount} of ${limit}`
      : [];
  });
}

/** For the Jobs that the Job controller leaves alone. */
export function explainJob(job: Job): string[] {
  const end = endOf(job);
  if (end) return [`It has ended as ${end.type}${end.message ? `: ${end.message}` : ''}`];
  return job.spec.managedBy ? [`It is managed by ${job.spec.managedBy}`] : [];
}

export type ApiService = KubeObject & {
  readonly spec?: {
    readonly service?: { readonly namespace: string; readonly name: string } | null;
  };
  readonly status?: { readonly conditions?: readonly Condition[] };
};

export function explainApiService({ metadata, spec, status }: ApiService): Wait[] {
  const available = findCondition(status?.conditions, 'Available');
  if (available?.status !== 'False') return [];
  return [
    {
      reason: 'ApiUnavailable',
      message: `Its server does not answer: ${available.message ?? available.reason ?? ''}`,
      objects: spec?.service ? [refer(Service, spec.service.name, spec.service.namespace)] : [],
      since: timeOf(available.lastTransitionTime),
      remedy: `Repair its server. If that is gone for good, run: kubectl delete apiservice ${metadata.name}`,
      risk: 'Without the APIService, its clients fail, and whatever its server stores is never cleaned up',
    },
  ];
}

/** For what the EndpointSlice controller leaves to others. */
export async function explainService(
  { metadata, spec }: Service,
  { reader }: Inquiry,
): Promise<Finding[]> {
  if (spec.type === 'ExternalName')
    return [`It is an alias of ${spec.externalName ?? ''}, and needs no endpoints`];
  if (spec.selector) return [];
  const labelSelector = { matchLabels: { 'kubernetes.io/service-name': metadata.name } };
  const slices = await reader.list(EndpointSlice, { namespace: metadata.namespace, labelSelector });
  // A slice without endpoints has null in their place.
  const endpoints = slices.flatMap(
    (slice) => (slice.endpoints as EndpointSlice['endpoints'] | null) ?? [],
  );
  if (endpoints.some(({ conditions }) => conditions?.ready !== false)) return [];
  return [
    {
      reason: 'NoSelector',
      message: 'It has no selector, and nobody has given it a ready endpoint',
      remedy: 'Give it a selector, or create an EndpointSlice for it',
    },
  ];
}
