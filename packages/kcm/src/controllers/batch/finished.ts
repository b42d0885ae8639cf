import { isDeleting } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';

export type JobCondition = NonNullable<Job['status']['conditions']>[number];

export function trueCondition(
  { status }: Pick<Job, 'status'>,
  ...types: string[]
): JobCondition | undefined {
  return status.conditions?.find((each) => each.status === 'True' && types.includes(each.type));
}

/** The condition that ended the Job, if it has ended. */
export function endOf(job: Pick<Job, 'status'>): JobCondition | undefined {
  return trueCondition(job, 'Complete', 'Failed');
}

/** When its time to live is over. */
export function expiryOf(job: Job): number {
  const ttl = job.spec.ttlSecondsAfterFinished;
  const endedAt = endOf(job)?.lastTransitionTime;
  // A date past the year 9999 is NaN, like a missing date or time to live.
  const expiry = Date.parse(String(endedAt)) + Number(ttl) * 1000;
  return isDeleting(job) || Number.isNaN(expiry) ? Infinity : expiry;
}
