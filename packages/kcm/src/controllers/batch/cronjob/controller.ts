import {
  changed,
  type Context,
  type Controller,
  controllerOf,
  defineController,
  exponentialBuckets,
  flag,
  isAlreadyExists,
  isDeleting,
  isNamespaceGone,
  messageOf,
  reconcile,
  ReconcileError,
  timestamp,
} from '@outtree/controller-framework';
import { CronJob, Job, type ObjectReference } from '@outtree/controller-framework/kinds';
import { isStillCurrent } from '../../../common/live-owner.js';
import { requeueAt } from '../../../common/requeue-at.js';
import { endOf } from '../finished.js';
import { parseSchedule } from './grammar.js';
import { beyondHistory, jobFor, lastSuccess, type Timing, timingOf } from './runs.js';
import { zoneNamed } from './zone.js';

const MANY_MISSES = 100;

type Status = CronJob['status'];

export const cronJob: Controller = defineController({
  name: 'cronjob-controller',
  aliases: ['cronjob'],
  summary: 'Creates the Jobs of each CronJob on its schedule.',
  serviceAccount: 'cronjob-controller',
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
        const jobs = allJobs.ownedBy(cron);
        const active = await stillActive(cron, jobs, context);
        // Saved before the history is cut, as those Jobs are its only source.
        const current = await client.updateStatus(CronJob, cron, {
          ...cron.status,
          active,
          lastSuccessfulTime: lastSuccess(cron, jobs),
        });
        const old = beyondHistory(cron, jobs);
        const trimming = old.length > 0 && (await isStillCurrent(client, CronJob, cron));
        // One Job that cannot be deleted must not stop the schedule. It has its event.
        for (const job of trimming ? old : [])
          await deleteJob(cron, job, context).catch(() => undefined);
        if (isDeleting(cron) || cron.spec.suspend) return undefined;

        const { due, next } = readTiming(cron, context);
        const started = due === undefined ? undefined : await startRun(current, due, context);
        if (due !== undefined && started) {
          skew.observe((clock.now() - due) / 1000);
          await client.updateStatus(CronJob, current, started);
        }
        return requeueAt(clock.now(), next);
      });
  },
});

async function stillActive(
  cron: CronJob,
  jobs: readonly Job[],
  { client, events }: Context,
): Promise<ObjectReference[]> {
  const { active: listed = [] } = cron.status;
  for (const job of jobs) {
    const { uid, name } = job.metadata;
    if (!endOf(job) && !isDeleting(job) && !listed.some((each) => each.uid === uid))
      events.warning(
        cron,
        'UnexpectedJob',
        `Job ${name} runs, but is not on record as a scheduled run`,
      );
  }
  const active: ObjectReference[] = [];
  for (const reference of listed) {
    const { name = '', uid } = reference;
    const job =
      jobs.find(({ metadata }) => metadata.uid === uid) ??
      (await client.get(Job, { namespace: cron.metadata.namespace, name }));
    const end = job && endOf(job);
    if (job?.metadata.uid !== uid) events.normal(cron, 'MissingJob', `Job ${name} is gone`);
    else if (end) events.normal(cron, 'SawCompletedJob', `Job ${name} ended as ${end.type}`);
    else active.push(reference);
  }
  return active;
}

function readTiming(cron: CronJob, { events, clock }: Context): Timing {
  const { schedule: text, timeZone = 'Local' } = cron.spec;
  const zone = orGiveUp('UnknownTimeZone', () => zoneNamed(timeZone));
  if (text.includes('TZ'))
    events.warning(
      cron,
      'UnsupportedSchedule',
      'A time zone in the schedule is not supported; move it to spec.timeZone',
    );
  const timing = timingOf(
    cron,
    orGiveUp('UnparseableSchedule', () => parseSchedule(text, zone)),
    clock.now(),
  );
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

function orGiveUp<T>(reason: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new ReconcileError(reason, `Cannot schedule: ${messageOf(cause)}`, {
      terminal: true,
      cause,
    });
  }
}

/** Resolves to the status that records the run, if it has started. */
async function startRun(
  cron: CronJob,
  time: number,
  context: Context,
): Promise<Status | undefined> {
  const { client, events } = context;
  const { concurrencyPolicy } = cron.spec;
  const draft = jobFor(cron, time);
  const { name, namespace } = draft.metadata;
  let { active = [] } = cron.status;
  if (active.some((each) => each.name === name)) return undefined;
  if (concurrencyPolicy === 'Forbid' && active.length > 0) {
    events.normal(
      cron,
      'JobAlreadyActive',
      'A run is due, and waits for the last one because the concurrency policy is Forbid',
    );
    return undefined;
  }
  // A cache that is behind could repeat a run whose Job has come and gone.
  const live = await client.get(CronJob, cron.metadata);
  if (!context.planning && live?.metadata.resourceVersion !== cron.metadata.resourceVersion)
    return undefined;
  if (concurrencyPolicy === 'Replace') {
    for (const each of active) {
      const job = await client.get(Job, { namespace, name: each.name ?? '' });
      if (job && job.metadata.uid === each.uid) await deleteJob(cron, job, context);
    }
    active = [];
  }
  const job = await client.create(Job, draft).then(
    (created) => {
      events.normal(cron, 'SuccessfulCreate', `Created Job ${name}`);
      return created;
    },
    async (cause: unknown) => {
      if (isNamespaceGone(cause)) throw cause;
      const existing = isAlreadyExists(cause) && (await client.get(Job, draft.metadata));
      if (existing) return existing;
      throw new ReconcileError('FailedCreate', `Cannot create Job ${name}: ${messageOf(cause)}`, {
        cause,
      });
    },
  );
  if (controllerOf(job)?.uid !== cron.metadata.uid) {
    events.warning(
      cron,
      'FailedCreate',
      `Job ${name} exists and is not this CronJob's, so its run is left out`,
    );
    return undefined;
  }
  const { uid, resourceVersion } = job.metadata;
  const reference = {
    apiVersion: Job.apiVersion,
    kind: Job.kind,
    namespace,
    name,
    uid,
    resourceVersion,
  };
  return { ...cron.status, active: [...active, reference], lastScheduleTime: timestamp(time) };
}

async function deleteJob(cron: CronJob, job: Job, { client, events }: Context): Promise<void> {
  const { name } = job.metadata;
  try {
    if (await client.delete(Job, job, { propagationPolicy: 'Background' }))
      events.normal(cron, 'SuccessfulDelete', `Deleted Job ${name}`);
  } catch (error) {
    events.warning(cron, 'FailedDelete', `Cannot delete Job ${name}: ${messageOf(error)}`);
    throw error;
  }
}
