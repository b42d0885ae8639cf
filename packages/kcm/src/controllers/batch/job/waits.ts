import { backoffDelay, isDeleting, timestamp, type Wait } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';
import { greatest } from '../../../numbers.js';
import type { PodView } from '../../../views/pods.js';
import { counted } from '../../../waits.js';
import { terminatingWaits, unreadyWaits } from '../../workloads/waits.js';
import { finishedAt } from './pods.js';
import { POD_BACKOFF, type Staffing } from './staffing.js';
import type { Survey } from './survey.js';

/** `owned` has the pods that are already counted too. */
export function jobWaits(
  { job, active, terminating }: Pick<Survey, 'job' | 'active' | 'terminating'>,
  { create, retryAt = Infinity }: Staffing,
  owned: () => readonly PodView[],
  now: number,
): Wait[] {
  if (isDeleting(job)) return [];
  if (job.spec.suspend)
    return [
      {
        reason: 'Suspended',
        message: 'It is suspended',
        remedy:
          'Set spec.suspend to false, unless a queueing controller such as Kueue is to do that',
        risk: "Its pods start at once, ahead of any queue's order",
      },
    ];
  const mayBackOff = retryAt !== Infinity || (create.length > 0 && Boolean(job.status.failed));
  return [
    ...(mayBackOff ? backOffWaits(job, owned(), retryAt, now) : []),
    ...unreadyWaits(active.filter(({ status }) => status.phase === 'Pending')),
    ...terminatingWaits(active.length + create.length === 0 ? terminating : []),
  ];
}

/** Only the manager that saw the pods fail remembers its back-off, so another works it out from them. */
function backOffWaits({ spec }: Job, pods: readonly PodView[], known: number, now: number): Wait[] {
  const inPhase = (phase: string): PodView[] => pods.filter(({ status }) => status.phase === phase);
  const succeededAt = greatest(inPhase('Succeeded').map(finishedAt));
  const failed = inPhase('Failed')
    .filter((pod) => finishedAt(pod) > succeededAt)
    .sort((a, b) => finishedAt(b) - finishedAt(a));
  const times = failed.map(finishedAt);
  const isInferred = known === Infinity;
  const until = isInferred ? greatest(times) + backoffDelay(POD_BACKOFF, failed.length) : known;
  if (until <= now || (isInferred && spec.backoffLimitPerIndex !== undefined)) return [];
  const exception = isInferred ? ', unless the manager has restarted since' : '';
  return [
    {
      reason: 'BackOff',
      message: `After ${counted(failed.length, 'failed pod')}, it starts no other until ${timestamp(until)}${exception}`,
      objects: failed.slice(0, 1),
      since: times.at(-1),
      remedy: 'Read the log of the failed pod. To try a new template, create the Job again',
      risk: 'A new Job repeats the work that this one has done',
    },
  ];
}
