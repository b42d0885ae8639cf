import {
  type Context,
  type Events,
  mapConcurrently,
  type Premise,
  type Whole,
} from '@outtree/controller-framework';
import { Job } from '@outtree/controller-framework/kinds';
import { createPods, deletePods } from '../../../pods/writes.js';
import { provided } from '../../../premise.js';
import type { PodView } from '../../../views/pods.js';
import { endOf, trueCondition } from '../finished.js';
import { conclude, countReleased, type Pass, recordOutcomes } from './ledger.js';
import type { JobMetrics } from './metrics.js';
import { isTracked } from './pods.js';
import type { Staffing } from './staffing.js';
import type { Survey } from './survey.js';
import { stopTracking } from './tracking.js';
import type { Verdict } from './verdict.js';

const PATCHES_AT_ONCE = 50;

interface Case extends Pick<Pass, 'clearsStartTime'> {
  readonly job: Whole<Job>;
  readonly survey: Survey;
  readonly verdict: Verdict | undefined;
  /** It is about the Job as it was cached, so it goes with whichever write comes first. */
  readonly premise: Premise | undefined;
}

/** Creates and deletes the pods, and writes the status even if some of that fails. */
export async function carryOut(
  { job, survey, verdict, premise, clearsStartTime }: Case,
  { create, remove }: Staffing,
  metrics: JobMetrics,
  context: Context,
): Promise<void> {
  const now = context.clock.now();
  const confirmed = provided(premise, context);
  if (verdict && remove.length > 0) {
    // The verdict is saved first, or a restart would take the pods that it stops for new failures.
    const ending = { ...confirmed, client: confirmed.client.because('JobEnding') };
    await settle(job, survey, { verdict, created: 0, deleted: [], now }, metrics, ending);
    const { error } = await deletePods(confirmed, job, remove, () => 'JobEnding');
    if (error) throw error;
    return;
  }
  const reason = job.spec.suspend ? 'JobSuspended' : 'ScaledDown';
  // A pod that the Job merely does not need is no failure.
  const untrack = (pod: PodView): Promise<void> =>
    stopTracking(context.client.because(reason, job), pod);
  const deleted = await deletePods(confirmed, job, remove, () => reason, untrack);
  const created = await createPods(confirmed, job, create);
  metrics.created(survey, created.done.length, Boolean(created.error));
  const pass = {
    verdict: survey.active.length === 0 ? verdict : undefined,
    created: created.done.length,
    deleted: deleted.done,
    now,
    clearsStartTime,
  };
  await settle(job, survey, pass, metrics, context);
  const error = deleted.error ?? created.error;
  if (error) throw error;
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
      await stopTracking(client.because('PodCounted', job), pod);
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
