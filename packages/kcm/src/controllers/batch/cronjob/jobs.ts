import {
  type Context,
  controllerOf,
  isAlreadyExists,
  isDeleting,
  isHeld,
  messageOf,
  stillUnchanged,
  timestamp,
} from '@outtree/controller-framework';
import { CronJob, Job, type ObjectReference } from '@outtree/controller-framework/kinds';
import { failCreating } from '../../../create-failure.js';
import { provided } from '../../../premise.js';
import { refer } from '../../../waits.js';
import { endOf } from '../finished.js';
import { concurrencyOf, jobFor } from './runs.js';

/** The runs on record that go on. Those that have ended or vanished get an event. */
export async function stillActive(
  cron: CronJob,
  jobs: readonly Job[],
  { client, events }: Context,
): Promise<ObjectReference[]> {
  const { active: listed = [] } = cron.status;
  const listedUids = new Set(listed.map(({ uid }) => uid));
  const byUid = new Map(jobs.map((job) => [job.metadata.uid, job]));
  for (const job of jobs) {
    const { uid, name } = job.metadata;
    if (!endOf(job) && !isDeleting(job) && !listedUids.has(uid))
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
      byUid.get(uid ?? '') ?? (await client.get(Job, { namespace: cron.metadata.namespace, name }));
    const end = job && endOf(job);
    if (job?.metadata.uid !== uid) events.normal(cron, 'MissingJob', `Job ${name} is gone`);
    else if (end) events.normal(cron, 'SawCompletedJob', `Job ${name} ended as ${end.type}`);
    else active.push(reference);
  }
  return active;
}

/** Resolves to the status that records the run, if it has started. */
export async function startRun(
  cron: CronJob,
  time: number,
  context: Context,
): Promise<CronJob['status'] | undefined> {
  const { client, events } = context;
  const draft = jobFor(cron, time);
  const { name, namespace } = draft.metadata;
  let { active = [] } = cron.status;
  const concurrency = concurrencyOf(cron, name);
  if (concurrency === 'started') return undefined;
  if (concurrency === 'forbidden') {
    events.normal(
      cron,
      'JobAlreadyActive',
      'A run is due, and waits for the last one because the concurrency policy is Forbid',
    );
    return undefined;
  }
  // A cache that is behind could repeat a run whose Job has come and gone.
  const confirmed = provided(stillUnchanged(CronJob, cron), context);
  if (concurrency === 'replacing') {
    for (const each of active) {
      const job = await client.get(Job, { namespace, name: each.name ?? '' });
      if (job && job.metadata.uid === each.uid)
        await deleteJob(cron, job, 'RunReplaced', confirmed);
    }
    active = [];
  }
  let job: Job;
  try {
    job = await confirmed.client.because('RunDue', cron).create(Job, draft);
    events.normal(cron, 'SuccessfulCreate', `Created Job ${name}`);
  } catch (cause) {
    const existing = isAlreadyExists(cause) ? await client.get(Job, draft.metadata) : undefined;
    job = existing ?? failCreating(`Job ${name}`, cause);
  }
  if (controllerOf(job)?.uid !== cron.metadata.uid) {
    events.warning(
      cron,
      'FailedCreate',
      `Job ${name} exists and is not this CronJob's, so its run is left out`,
    );
    return undefined;
  }
  const { uid, resourceVersion } = job.metadata;
  const reference = { ...refer(Job, name, namespace), uid, resourceVersion };
  return { ...cron.status, active: [...active, reference], lastScheduleTime: timestamp(time) };
}

export async function deleteJob(
  cron: CronJob,
  job: Job,
  reason: string,
  { client, events }: Context,
): Promise<void> {
  const { name } = job.metadata;
  try {
    if (await client.because(reason, cron).delete(Job, job, { propagationPolicy: 'Background' }))
      events.normal(cron, 'SuccessfulDelete', `Deleted Job ${name}`);
  } catch (error) {
    if (!isHeld(error))
      events.warning(cron, 'FailedDelete', `Cannot delete Job ${name}: ${messageOf(error)}`);
    throw error;
  }
}
