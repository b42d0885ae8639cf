import { timestamp, type Wait } from '@outtree/controller-framework';
import { type CronJob, Job } from '@outtree/controller-framework/kinds';
import { listed, refer } from '../../../waits.js';
import type { Schedule } from './grammar.js';
import { nextRun } from './next-run.js';
import { concurrencyOf, jobFor, type Timing } from './runs.js';

export const SUSPENDED: Wait = {
  reason: 'Suspended',
  message: 'It is suspended',
  remedy: 'Set spec.suspend to false',
  risk: 'The last run that it missed starts at once, unless startingDeadlineSeconds has passed',
};

export function unreadableWait(cron: CronJob, reason: string, message: string): Wait {
  const field = reason === 'UnknownTimeZone' ? 'timeZone' : 'schedule';
  return {
    reason,
    message,
    since: lastRunOf(cron),
    remedy: `Correct spec.${field}`,
    risk: SUSPENDED.risk,
  };
}

/** Why a run that has come due since the last one has not started. */
export function scheduleWaits(
  cron: CronJob,
  schedule: Schedule,
  { due, next }: Timing,
  now: number,
): Wait[] {
  const { metadata, spec, status } = cron;
  if (due === undefined && next === Infinity)
    return [
      unreadableWait(
        cron,
        'InvalidSchedule',
        `The schedule ${JSON.stringify(spec.schedule)} never runs`,
      ),
    ];
  if (due === undefined && spec.startingDeadlineSeconds === undefined) return [];
  const since = nextRun(schedule, lastRunOf(cron));
  const concurrency = concurrencyOf(cron, due === undefined ? '' : jobFor(cron, due).metadata.name);
  if (since > now || concurrency === 'started') return [];
  const run = `The run of ${timestamp(since)}`;
  if (concurrency === 'forbidden') {
    const names = (status.active ?? []).map(({ name = '' }) => name);
    return [
      {
        reason: 'JobAlreadyActive',
        message: `${run} has not started, because the concurrency policy is Forbid and Job ${listed(names)} is still active`,
        objects: names.map((name) => refer(Job, name, metadata.namespace)),
        since,
        remedy: 'Let that Job finish, or delete it',
        risk: 'A Job that is deleted leaves its work half done',
      },
    ];
  }
  if (due !== undefined)
    return [{ reason: 'RunDue', message: `${run} is due, and has not started`, since }];
  return [
    {
      reason: 'MissedDeadline',
      message: `${run} did not start within the ${String(spec.startingDeadlineSeconds)} s of startingDeadlineSeconds, and the next is at ${timestamp(next)}`,
      since,
      remedy: 'Raise startingDeadlineSeconds, or start one run with kubectl create job --from',
      risk: 'The work is then done later than its schedule says',
    },
  ];
}

function lastRunOf({ metadata, status }: CronJob): number {
  return Date.parse(status.lastScheduleTime ?? metadata.creationTimestamp);
}
