import {
  type Context,
  type Controller,
  defineController,
  type Events,
  flag,
  generationChanged,
  isDeleting,
  keyOf,
  type LabelSelector,
  mapConcurrently,
  type Outcome,
  reconcile,
  requeueAfter,
  type Store,
  type Whole,
} from '@outtree/controller-framework';
import { Job } from '@outtree/controller-framework/kinds';
import { createPods, deletePods } from '../../../common/pod-writes.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { requeueAt } from '../../../common/requeue-at.js';
import { claimantsIn } from '../../workloads/family.js';
import { endOf, trueCondition } from '../finished.js';
import { conclude, countReleased, type Pass, recordOutcomes } from './ledger.js';
import { type JobMetrics, jobMetrics } from './metrics.js';
import { isTracked } from './pods.js';
import { extendStreak, NO_STREAK, staff, type Staffing, type Streak } from './staffing.js';
import { type Survey, surveyJob } from './survey.js';
import { claimOpenPods, freeAbandonedPods, stopTracking } from './tracking.js';
import { deadlineOf, type Verdict, verdictOn } from './verdict.js';

const BUILT_IN = 'kubernetes.io/job-controller';
/** Changes of pods are collected for this long, so that they share their status writes. */
const BATCH_MS = 1000;
const PATCHES_AT_ONCE = 50;

export const job: Controller = defineController({
  name: 'job-controller',
  aliases: ['job'],
  summary: 'Runs the pods of each Job until enough have succeeded, or too many have failed.',
  serviceAccount: 'job-controller',
  flags: { 'concurrent-job-syncs': flag.workers(5, 'Jobs') },
  setup({ cache, flags, gates, metrics: registry }) {
    const jobs = cache.of(Job);
    const pods = podsIn(cache);
    const metrics = jobMetrics(registry);
    const workers = flags['concurrent-job-syncs'];
    const honoursManagedBy = gates.enabled('JobManagedBy');
    const isOurs = ({ spec: { managedBy = BUILT_IN } }: Job): boolean =>
      !honoursManagedBy || managedBy === BUILT_IN;
    const claimants = claimantsIn(jobs, selectorOf);
    const shell: Shell = { pods, metrics, streaks: new Map() };

    const run = reconcile(jobs)
      .named('job')
      .workers(workers)
      .backoff({ initialMs: 1000, maxMs: 60_000 })
      .when(generationChanged)
      .onChange(jobs, (before, after, queue) => {
        if (before && (!after || endOf(after))) shell.streaks.delete(before.metadata.uid);
        if (!before && after && !isOurs(after)) metrics.leftTo(after.spec.managedBy ?? '');
        if (before && after) queue.add(keyOf(after), BATCH_MS);
      })
      .onChange(pods, (before, after, queue) => {
        metrics.podChanged(before, after);
        for (const pod of [before, after])
          for (const key of [(pod && claimants(pod)) ?? []].flat()) queue.add(key, BATCH_MS);
      })
      .with((each, context) =>
        isOurs(each) && !endOf(each) ? advance(each, shell, context) : undefined,
      );
    return [run, freeAbandonedPods(jobs, pods, workers, isOurs)];
  },
});

interface Shell {
  readonly pods: Store<PodView>;
  readonly metrics: JobMetrics;
  /** By UID, for each running Job that has had a pass. */
  readonly streaks: Map<string, Streak>;
}

function selectorOf({ spec }: Job): LabelSelector {
  return spec.selector ?? {};
}

async function advance(
  job: Whole<Job>,
  { pods, metrics, streaks }: Shell,
  context: Context,
): Promise<Outcome> {
  const { client, clock } = context;
  const { uid, resourceVersion } = job.metadata;
  const survey = surveyJob(job, await claimOpenPods(client, pods, job));
  const now = clock.now();
  const streak = extendStreak(streaks.get(uid) ?? NO_STREAK, survey);
  const verdict = verdictOn(survey, now);
  const staffing = decide(survey, verdict, streak, now);
  const { create, remove, retryAt = Infinity } = staffing;

  // On a first pass the cache may also lack what the last leader has counted.
  if (remove.length > 0 || (create.length > 0 && !streaks.has(uid))) {
    const live = await client.get(Job, job.metadata);
    if (live?.metadata.resourceVersion !== resourceVersion) return requeueAfter(BATCH_MS);
  }
  streaks.set(uid, streak);

  let result = 'error';
  try {
    const error = await (verdict && remove.length > 0
      ? stop(job, survey, verdict, metrics, context)
      : restaff(job, survey, { verdict, create, remove }, metrics, context));
    if (error) throw error;
    result = 'success';
  } finally {
    metrics.synced(job, result, actionOf(staffing), Math.max(clock.now() - now, 0) / 1000);
  }
  const deadline = deadlineOf(job, now);
  return requeueAt(clock.now(), retryAt, deadline > now ? deadline : Infinity);
}

/** The verdict is saved first, or a restart would take the pods that it stops for new failures. */
async function stop(
  job: Whole<Job>,
  survey: Survey,
  verdict: Verdict,
  metrics: JobMetrics,
  context: Context,
): Promise<Error | undefined> {
  await settle(
    job,
    survey,
    { verdict, created: 0, deleted: [], now: context.clock.now() },
    metrics,
    context,
  );
  return (await deletePods(context, job, survey.active)).error;
}

async function restaff(
  job: Whole<Job>,
  survey: Survey,
  { verdict, create, remove }: Staffing & Pick<Pass, 'verdict'>,
  metrics: JobMetrics,
  context: Context,
): Promise<Error | undefined> {
  const now = context.clock.now();
  // A pod that the Job merely does not need is no failure.
  await mapConcurrently(remove, PATCHES_AT_ONCE, (pod) => stopTracking(context.client, pod));
  const deleted = await deletePods(context, job, remove);
  const created = await createPods(context, job, create);
  metrics.created(survey, created.done.length, Boolean(created.error));
  const pass = {
    verdict: survey.active.length === 0 ? verdict : undefined,
    created: created.done.length,
    deleted: deleted.done,
    now,
  };
  await settle(job, survey, pass, metrics, context);
  return deleted.error ?? created.error;
}

function decide(
  survey: Survey,
  verdict: Verdict | undefined,
  streak: Streak,
  now: number,
): Staffing {
  if (isDeleting(survey.job)) return { create: [], remove: [] };
  return verdict ? { create: [], remove: survey.active } : staff(survey, streak, now);
}

function actionOf({ create, remove }: Staffing): string {
  if (remove.length > 0) return 'pods_deleted';
  return create.length > 0 ? 'pods_created' : 'tracking';
}

/** Writes the status, in the order that counts each pod once wherever it is cut off. */
async function settle(
  job: Whole<Job>,
  survey: Survey,
  pass: Pass,
  metrics: JobMetrics,
  { client, events }: Context,
): Promise<void> {
  const { status, release, hasMore } = recordOutcomes(survey, pass);
  const recorded = await client.updateStatus(Job, job, status);
  const tracked = new Set(survey.pods.filter(isTracked).map(({ metadata }) => metadata.uid));
  let latest = recorded;
  try {
    await mapConcurrently(release, PATCHES_AT_ONCE, async (pod) => {
      await stopTracking(client, pod);
      tracked.delete(pod.metadata.uid);
    });
    const counted = countReleased(status, tracked);
    latest = await client.updateStatus(
      Job,
      recorded,
      pass.verdict && !hasMore ? conclude(counted, pass.verdict, pass.now) : counted,
    );
  } finally {
    metrics.progressed(
      job,
      latest,
      release.filter(({ metadata }) => !tracked.has(metadata.uid)),
    );
    announce(job, latest, events);
  }
}

function announce(before: Job, job: Job, events: Events): void {
  const [was, is] = [before, job].map((each) => Boolean(trueCondition(each, 'Suspended')));
  if (is && !was) events.normal(job, 'Suspended', 'The Job is suspended');
  if (was && !is) events.normal(job, 'Resumed', 'The Job is resumed');
  const end = endOf(job);
  if (end?.type === 'Failed') events.warning(job, end.reason ?? '', end.message ?? '');
  if (end?.type !== 'Complete') return;
  if ((job.status.succeeded ?? 0) > (job.spec.completions ?? Infinity))
    events.warning(job, 'TooManySucceededPods', 'More pods succeeded than the Job asks for');
  events.normal(job, 'Completed', 'The Job is complete');
}
