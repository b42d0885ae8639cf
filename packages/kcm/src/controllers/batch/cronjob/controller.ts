import {
  changed,
  type Context,
  type Controller,
  defineController,
  exponentialBuckets,
  flag,
  isDeleting,
  messageOf,
  reconcile,
  ReconcileError,
  requeueAt,
  stillCurrent,
  waitsFor,
} from '@outtree/controller-framework';
import { CronJob, Job } from '@outtree/controller-framework/kinds';
import { provided } from '../../../premise.js';
import { endOf } from '../finished.js';
import { parseSchedule } from './grammar.js';
import { deleteJob, startRun, stillActive } from './jobs.js';
import { beyondHistory, lastSuccess, type Timing, timingOf } from './runs.js';
import { scheduleWaits, SUSPENDED, unreadableWait } from './waits.js';
import { zoneNamed } from './zone.js';

const MANY_MISSES = 100;

export const cronJob: Controller = defineController({
  name: 'cronjob-controller',
  aliases: ['cronjob'],
  summary: 'Creates the Jobs of each CronJob on its schedule.',
  serviceAccount: 'cronjob-controller',
  removals: {
    HistoryLimit: "A finished Job beyond the CronJob's history limits.",
    RunReplaced: 'A running Job whose next run is due, under the concurrency policy Replace.',
  },
  flags: { 'concurrent-cron-job-syncs': flag.workers(5, 'CronJobs') },
  setup({ cache, flags, metrics }) {
    const allJobs = cache.of(Job);
    const skew = metrics.histogram({
      name: 'cronjob_controller_job_creation_skew_duration_seconds',
      help: 'Seconds from the scheduled time to the creation of the Job.',
      buckets: exponentialBuckets(1, 2, 10),
    });
    return reconcile(cache.of(CronJob))
      .named('cronjob')
      .workers(flags['concurrent-cron-job-syncs'])
      .owns(
        allJobs,
        changed((job) => [endOf(job), job.metadata.ownerReferences]),
      )
      .with(async (cron, context) => {
        const { client, clock } = context;
        // A run that is due now must not miss its deadline while this pass waits for the API server.
        const startedAt = clock.now();
        const jobs = allJobs.ownedBy(cron);
        const active = await stillActive(cron, jobs, context);
        // Saved before the history is cut, as those Jobs are its only source.
        const current = await client.updateStatus(CronJob, cron, {
          ...cron.status,
          active,
          lastSuccessfulTime: lastSuccess(cron, jobs),
        });
        if (isDeleting(cron)) return undefined;
        const confirmed = provided(stillCurrent(CronJob, cron), context);
        // One Job that cannot be deleted must not stop the schedule. It has its event.
        for (const job of beyondHistory(cron, jobs))
          await deleteJob(cron, job, 'HistoryLimit', confirmed).catch(() => undefined);
        if (cron.spec.suspend) return waitsFor(context, SUSPENDED);

        const { due, next } = readTiming(current, startedAt, context);
        const started = due === undefined ? undefined : await startRun(current, due, context);
        if (due !== undefined && started) {
          skew.observe((clock.now() - due) / 1000);
          await client.updateStatus(CronJob, current, started);
        }
        return requeueAt(clock.now(), next);
      });
  },
});

function readTiming(cron: CronJob, now: number, context: Context): Timing {
  const { events } = context;
  const orGiveUp = <T>(reason: string, read: () => T): T => {
    try {
      return read();
    } catch (cause) {
      const message = `Cannot schedule: ${messageOf(cause)}`;
      waitsFor(context, unreadableWait(cron, reason, message));
      throw new ReconcileError(reason, message, { terminal: true, cause });
    }
  };
  const { schedule: text, timeZone = 'Local' } = cron.spec;
  const zone = orGiveUp('UnknownTimeZone', () => zoneNamed(timeZone));
  if (text.includes('TZ'))
    events.warning(
      cron,
      'UnsupportedSchedule',
      'A time zone in the schedule is not supported; move it to spec.timeZone',
    );
  const schedule = orGiveUp('UnparseableSchedule', () => parseSchedule(text, zone));
  const timing = timingOf(cron, schedule, now);
  waitsFor(context, scheduleWaits(cron, schedule, timing, now));
  if (timing.next === Infinity && timing.due === undefined)
    events.warning(cron, 'InvalidSchedule', `The schedule ${JSON.stringify(text)} never runs`);
  if (timing.missed > MANY_MISSES)
    events.warning(
      cron,
      'TooManyMissedTimes',
      `Over ${MANY_MISSES} runs were missed; set or lower startingDeadlineSeconds, or check the clocks`,
    );
  return timing;
}
