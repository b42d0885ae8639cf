// What a workload waits for among its pods.
import { findCondition, isDeleting, type Wait } from '@outtree/controller-framework';
import { least } from '../../numbers.js';
import { isPodReady, type PodView } from '../../views/pods.js';
import { counted } from '../../waits.js';
import { isAvailable } from './availability.js';

export function podWaits(
  pods: readonly PodView[],
  minReadySeconds: number | undefined,
  now: number,
): Wait[] {
  const staying = pods.filter((pod) => !isDeleting(pod));
  const warming = staying.filter(
    (pod) => isPodReady(pod) && !isAvailable(pod, minReadySeconds, now),
  );
  const message = `${podsAre(warming)} ready, but not yet for the ${minReadySeconds ?? 0} s of minReadySeconds`;
  return [
    ...unreadyWaits(staying.filter((pod) => !isPodReady(pod))),
    ...terminatingWaits(pods.filter(isDeleting)),
    ...(warming.length > 0 ? [{ reason: 'MinReadySeconds', message }] : []),
  ];
}

export function unreadyWaits(pods: readonly PodView[]): Wait[] {
  if (pods.length === 0) return [];
  const times = pods.map(({ metadata, status }) =>
    Date.parse(
      findCondition(status.conditions, 'Ready')?.lastTransitionTime ?? metadata.creationTimestamp,
    ),
  );
  return [
    {
      reason: 'PodsNotReady',
      message: `${podsAre(pods)} not ready`,
      objects: pods,
      since: least(times),
    },
  ];
}

export function terminatingWaits(pods: readonly PodView[]): Wait[] {
  if (pods.length === 0) return [];
  const since = least(pods.map(({ metadata }) => Date.parse(metadata.deletionTimestamp ?? '')));
  return [
    {
      reason: 'PodsTerminating',
      message: `${podsAre(pods)} deleted and not yet gone`,
      objects: pods,
      since,
    },
  ];
}

export function onDeleteWait(outdated: number): Wait {
  return {
    reason: 'UpdateOnDelete',
    message: `The update strategy OnDelete leaves ${counted(outdated, 'pod')} outdated`,
    remedy: 'Delete the outdated pods one by one, or change the strategy to RollingUpdate',
    risk: 'Each pod is down until its replacement is ready',
  };
}

function podsAre({ length }: readonly PodView[]): string {
  return `${counted(length, 'pod')} ${length === 1 ? 'is' : 'are'}`;
}
