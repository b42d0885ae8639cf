import { compareText, controlledBy, type Draft, isDeleting } from '@outtree/controller-framework';
import type { CronJob, Job } from '@outtree/controller-framework/kinds';
import { endOf } from '../finished.js';
import type { Schedule } from './grammar.js';
import { latestRun, nextRun } from './next-run.js';
import { formatInZone, zoneNamed } from './zone.js';

const SCHEDULED_AT = 'batch.kubernetes.io/cronjob-scheduled-timestamp';

export interface Timing {
  /** The latest run that has not been started, and still may be. */
  readonly due?: number;
  /** Roughly how many runs have come due since the last one. */
  readonly missed: number;
  /** Infinity for a schedule that never runs. */
  readonly next: number;
}

export function timingOf(
  { metadata, spec, status }: CronJob,
  schedule: Schedule,
  now: number,
): Timing {
  const lastRun = Date.parse(status.lastScheduleTime ?? metadata.creationTimestamp);
  const first = nextRun(
    schedule,
    Math.max(lastRun, now - Number(spec.startingDeadlineSeconds ?? Infinity) * 1000),
  );
  if (first > now) return { missed: 0, next: first };
  // Taking the first gap for all bounds the work after a long pause, and picks the run that upstream picks.
  const gap = nextRun(schedule, first) - first;
  const missed = Math.floor((now - first) / gap) + 1;
  const candidate = missed === 1 ? first : nextRun(schedule, first + (missed - 2) * gap);
  if (candidate > now) return { missed, next: candidate };
  const due = latestRun(schedule, candidate, now);
  return { due, missed, next: nextRun(schedule, due) };
}

/** What the concurrency policy makes of a run that is due, given the name of its Job. */
export function concurrencyOf(
  { spec: { concurrencyPolicy }, status: { active } }: CronJob,
  name: string,
): 'started' | 'forbidden' | 'replacing' | 'free' {
  if (!active?.length) return 'free';
  if (active.some((each) => each.name === name)) return 'started';
  if (concurrencyPolicy === 'Forbid') return 'forbidden';
  return concurrencyPolicy === 'Replace' ? 'replacing' : 'free';
}

/** The name is what prevents a second Job for one run. */
export function jobFor(
  cronJob: CronJob,
  time: number,
): Draft<Job> & { metadata: { name: string; namespace: string } } {
  // Stryker disable next-line StringLiteral: the empty name is UTC too
  const { jobTemplate, timeZone = 'UTC' } = cronJob.spec;
  return {
    metadata: {
      namespace: cronJob.metadata.namespace,
      name: `${cronJob.metadata.name}-${Math.floor(time / 60_000)}`,
      labels: jobTemplate.metadata?.labels,
      annotations: {
        ...jobTemplate.metadata?.annotations,
        [SCHEDULED_AT]: formatInZone(time, zoneNamed(timeZone)),
      },
      ownerReferences: [controlledBy(cronJob)],
    },
    spec: jobTemplate.spec,
  };
}

/** The oldest finished Jobs, beyond each history limit. */
export function beyondHistory({ spec }: CronJob, jobs: readonly Job[]): Job[] {
  // A Job that never started sorts last.
  const startOf = ({ status }: Job): string => status.startTime ?? 'never';
  const beyond = (type: string, limit = Infinity): Job[] =>
    jobs
      .filter((job) => endOf(job)?.type === type)
      .sort(
        (a, b) =>
          compareText(startOf(b), startOf(a)) || compareText(b.metadata.name, a.metadata.name),
      )
      .slice(limit)
      .filter((job) => !isDeleting(job));
  return [
    ...beyond('Complete', spec.successfulJobsHistoryLimit),
    ...beyond('Failed', spec.failedJobsHistoryLimit),
  ];
}

export function lastSuccess({ status }: CronJob, jobs: readonly Job[]): string | undefined {
  const completions = jobs
    .filter((job) => endOf(job)?.type === 'Complete')
    .map((job) => job.status.completionTime);
  return [status.lastSuccessfulTime, ...completions].filter(Boolean).sort().at(-1);
}
