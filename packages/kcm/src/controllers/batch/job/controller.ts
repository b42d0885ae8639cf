import {
  type Context,
  type Controller,
  defineController,
  flag,
  generationChanged,
  isDeleting,
  keyOf,
  type Outcome,
  type Premise,
  reconcile,
  requeueAt,
  stillUnchanged,
  type Store,
  waitsFor,
  type Whole,
} from '@outtree/controller-framework';
import { Job } from '@outtree/controller-framework/kinds';
import { claimantsIn, selectorOf } from '../../workloads/family.js';
import { podsIn, type PodView } from '../../../views/pods.js';
import { endOf } from '../finished.js';
import { carryOut } from './apply.js';
import { type JobMetrics, jobMetrics } from './metrics.js';
import { TRACKING } from './pods.js';
import { extendStreak, NO_STREAK, staff, type Staffing, type Streak } from './staffing.js';
import { type Survey, surveyJob } from './survey.js';
import { claimOpenPods, freeAbandonedPods } from './tracking.js';
import { deadlineOf, type Verdict, verdictOn } from './verdict.js';
import { jobWaits } from './waits.js';

const BUILT_IN = 'kubernetes.io/job-controller';
/** Changes of pods are collected for this long, so that they share their status writes. */
const BATCH_MS = 1000;

export const job: Controller = defineController({
  name: 'job-controller',
  aliases: ['job'],
  summary: 'Runs the pods of each Job until enough have succeeded, or too many have failed.',
  serviceAccount: 'job-controller',
  removals: {
    ScaledDown: 'A pod beyond what its Job wants at once, or one without an index of its own.',
    JobSuspended: 'A pod of a Job that is suspended.',
    JobEnding: 'A pod that still runs when its Job has failed or met its success policy.',
  },
  finalizers: [TRACKING],
  flags: { 'concurrent-job-syncs': flag.workers(5, 'Jobs') },
  setup({ cache, flags, gates, metrics: registry }) {
    const jobs = cache.of(Job);
    const pods = podsIn(cache);
    const metrics = jobMetrics(registry);
    const workers = flags['concurrent-job-syncs'];
    const honoursManagedBy = gates.enabled('JobManagedBy');
    const isOurs = ({ spec: { managedBy = BUILT_IN } }: Job): boolean =>
      !honoursManagedBy || managedBy === BUILT_IN;
    const around: Surroundings = {
      pods,
      metrics,
      streaks: new Map(),
      clearsStartTime: gates.enabled('MutableSchedulingDirectivesForSuspendedJobs'),
    };

    const run = reconcile(jobs)
      .named('job')
      .workers(workers)
      .backoff({ initialMs: 1000, maxMs: 60_000 })
      .when(generationChanged)
      .onChange(jobs, (before, after, queue) => {
        if (before && (!after || endOf(after))) around.streaks.delete(before.metadata.uid);
        if (!before && after && !isOurs(after)) metrics.leftTo(after.spec.managedBy ?? '');
        if (before && after) queue.add(keyOf(after), BATCH_MS);
      })
      .onChange(pods, (before, after) => metrics.podChanged(before, after))
      .watchesLater(BATCH_MS, pods, claimantsIn(jobs, selectorOf))
      .with((each, context) =>
        isOurs(each) && !endOf(each) ? sync(each, around, context) : undefined,
      );
    return [run, freeAbandonedPods(jobs, pods, workers, isOurs)];
  },
});

interface Surroundings {
  readonly pods: Store<PodView>;
  readonly metrics: JobMetrics;
  /** By UID, for each running Job that has had a pass. */
  readonly streaks: Map<string, Streak>;
  readonly clearsStartTime: boolean;
}

async function sync(
  job: Whole<Job>,
  { pods, metrics, streaks, clearsStartTime }: Surroundings,
  context: Context,
): Promise<Outcome> {
  const { client, clock } = context;
  const { uid } = job.metadata;
  const survey = surveyJob(job, await claimOpenPods(client, pods, job));
  const now = clock.now();
  const streak = extendStreak(streaks.get(uid) ?? NO_STREAK, survey);
  const verdict = verdictOn(survey, now);
  const staffing = decide(survey, verdict, streak, now);
  const { create, remove, retryAt = Infinity } = staffing;
  waitsFor(
    context,
    jobWaits(survey, staffing, () => pods.ownedBy(job), now),
  );

  // On a first pass the cache may also lack what the last leader has counted.
  const needsLiveRead = remove.length > 0 || (create.length > 0 && !streaks.has(uid));
  const isUnchanged: Premise = async (reader) => {
    const unchanged = await stillUnchanged(Job, job)(reader);
    if (unchanged) streaks.set(uid, streak);
    return unchanged;
  };
  const premise = needsLiveRead ? isUnchanged : undefined;
  if (!premise) streaks.set(uid, streak);

  let result = 'error';
  try {
    await carryOut({ job, survey, verdict, premise, clearsStartTime }, staffing, metrics, context);
    result = 'success';
  } finally {
    metrics.synced(job, result, actionOf(staffing), Math.max(clock.now() - now, 0) / 1000);
  }
  const deadline = deadlineOf(job, now);
  return requeueAt(clock.now(), retryAt, deadline > now ? deadline : Infinity);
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
