import {
  compareText,
  findCondition,
  type Inquiry,
  type KubeObject,
  type Wait,
} from '@outtree/controller-framework';
import { Event } from '@outtree/controller-framework/kinds';
import type { Condition } from '../kinds.js';
import { refusalWait } from '../waits.js';

export type Workload = KubeObject & {
  readonly status: { readonly conditions?: readonly Condition[] };
};

/** An identity that may not create pods cannot try one, and goes by what the manager recorded. */
export async function explainRefusedPods(
  workload: Workload,
  { reader, changes }: Inquiry,
): Promise<Wait[]> {
  if (
    !changes.some(
      ({ action, resource, estimate }) => action === 'create' && resource === 'Pod' && estimate,
    )
  )
    return [];
  const { namespace, uid } = workload.metadata;
  const lastEvent = async (): Promise<Event | undefined> =>
    (await reader.list(Event, { namespace, fieldSelector: { 'involvedObject.uid': uid } }))
      .filter(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate')
      .sort(
        (a, b) =>
          compareText(a.lastTimestamp ?? '', b.lastTimestamp ?? '') ||
          compareText(b.reason ?? '', a.reason ?? ''),
      )
      .at(-1);
  const record = findCondition(workload.status.conditions, 'ReplicaFailure') ?? (await lastEvent());
  return record?.reason === 'FailedCreate'
    ? [refusalWait(workload, `The manager's last attempt at a pod failed: ${record.message ?? ''}`)]
    : [];
}
