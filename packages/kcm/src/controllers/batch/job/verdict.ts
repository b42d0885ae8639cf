import { keyOf } from '@outtree/controller-framework';
import type { Job } from '@outtree/controller-framework/kinds';
import { sumOf } from '../../../numbers.js';
import { containerStatusesOf, isPodFinished } from '../../../views/pods.js';
import { trueCondition } from '../finished.js';
import { hasFailed, isIndexed } from './pods.js';
import { matchingRule, meetsSuccessPolicy } from './policies.js';
import type { Survey } from './survey.js';

/** How the Job will end, once its pods have. */
export interface Verdict {
  readonly success: boolean;
  readonly reason: string;
  readonly message: string;
}

function failure(reason: string, message: string): Verdict {
  return { success: false, reason, message };
}

function success(reason: string, message: string): Verdict {
  return { success: true, reason, message };
}

export function deadlineOf({ spec, status }: Job, now: number): number {
  if (spec.activeDeadlineSeconds === undefined || spec.suspend) return Infinity;
  // A resumed Job gets its whole time again.
  const isRunning = status.startTime && !trueCondition({ status }, 'Suspended');
  return (
    (isRunning ? Date.parse(status.startTime) : now) + Number(spec.activeDeadlineSeconds) * 1000
  );
}

export function verdictOn(survey: Survey, now: number): Verdict | undefined {
  const { job, pods, active, succeeded, failed, succeededIndexes, failedIndexes } = survey;
  const { backoffLimit = 6, completions, maxFailedIndexes = Infinity } = job.spec;

  const earlier = trueCondition(job, 'SuccessCriteriaMet', 'FailureTarget');
  if (earlier)
    return (earlier.type === 'FailureTarget' ? failure : success)(
      earlier.reason ?? '',
      earlier.message ?? '',
    );
  for (const pod of pods) {
    const rule = hasFailed(pod, job) ? matchingRule(pod, job) : undefined;
    if (rule?.action === 'FailJob')
      return failure(
        'PodFailurePolicy',
        `Pod ${keyOf(pod)} ended with ${rule.evidence}, which meets the FailJob rule at index ${rule.position}`,
      );
  }
  if (failed > backoffLimit || restartsIn(survey) >= Math.max(backoffLimit, 1))
    return failure(
      'BackoffLimitExceeded',
      `Pods failed more often than the backoff limit of ${backoffLimit} allows`,
    );
  if (deadlineOf(job, now) <= now)
    return failure('DeadlineExceeded', 'The Job ran past its activeDeadlineSeconds');
  if (failedIndexes.size > maxFailedIndexes)
    return failure('MaxFailedIndexesExceeded', `More than ${maxFailedIndexes} indexes failed`);
  if (failedIndexes.size > 0 && failedIndexes.size + succeededIndexes.size >= (completions ?? 0))
    return failure('FailedIndexes', 'Every index has ended, and some failed');
  if (isIndexed(job) && meetsSuccessPolicy(job, succeededIndexes))
    return success('SuccessPolicy', 'A rule of the success policy is met');
  if (succeeded >= (completions ?? 1) && active.length === 0)
    return success('CompletionsReached', 'Enough pods have succeeded');
  return undefined;
}

/** Under `OnFailure` the kubelet retries in place, and no pod fails. */
function restartsIn({ job, pods }: Survey): number {
  if (job.spec.template.spec?.restartPolicy !== 'OnFailure') return 0;
  const containers = pods.filter((pod) => !isPodFinished(pod)).flatMap(containerStatusesOf);
  return sumOf(containers, ({ restartCount }) => restartCount);
}
