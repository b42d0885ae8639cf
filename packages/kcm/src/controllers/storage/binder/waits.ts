import type { KubeObject, Wait } from '@outtree/controller-framework';
import type { PersistentVolumeClaim } from '@outtree/controller-framework/kinds';
import { timeOf } from '../../../waits.js';
import type { ClaimDecision } from './claim-decision.js';

/** Why a claim has no volume. `unscheduled` are the pods that use it and have no Node. */
export function claimWaits(
  { metadata, spec }: PersistentVolumeClaim,
  decision: ClaimDecision<unknown>,
  unscheduled: readonly KubeObject[],
): Wait[] {
  if (
    metadata.deletionTimestamp ||
    decision.action === 'bind' ||
    decision.action === 'assign-class'
  )
    return [];
  const created = timeOf(metadata.creationTimestamp);
  if (!decision.notice) {
    const message = spec.volumeName
      ? `It names the volume ${spec.volumeName}, which does not exist`
      : 'No free volume fits, and --enable-dynamic-provisioning is false';
    return [{ reason: 'VolumeMissing', message, since: created, remedy: 'Create a volume for it' }];
  }
  const { reason, message: text } = decision.notice;
  if (reason === 'WaitForFirstConsumer')
    return [{ reason, message: text, remedy: 'Create a pod that uses it' }];
  if (reason === 'WaitForPodScheduled')
    return [
      {
        reason,
        message: text,
        objects: unscheduled,
        since: timeOf(unscheduled[0]?.metadata.creationTimestamp),
      },
    ];
  // Each of the other notices ends with its remedy.
  const [, message = text, initial = '', rest = ''] = /^(.*); (.)(.*)$/s.exec(text) ?? [];
  return [
    {
      reason,
      message,
      since: decision.action === 'lose' ? undefined : created,
      remedy: initial.toUpperCase() + rest,
      risk: text.includes('claimRef') ? "This claim then gets the other claim's data" : undefined,
    },
  ];
}
