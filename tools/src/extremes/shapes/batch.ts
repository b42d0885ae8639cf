import { CronJob, Job } from '@outtree/controller-framework/kinds';
import { CONTAINER, DATES, jobSpec, MAX_INT32, MAX_INT64, times } from '../parts.js';
import type { Shape } from '../shape.js';

const cron = (schedule: string, more: object = {}): object => ({
  schedule,
  jobTemplate: { spec: jobSpec({ suspend: true }) },
  ...more,
});

export const batchShapes: readonly Shape[] = [
  {
    name: 'an Indexed Job of many pods with many containers',
    largest: 4000,
    make: ({ add, size }) =>
      add(Job, {
        spec: jobSpec(
          { completionMode: 'Indexed', completions: MAX_INT32, parallelism: 100_000 },
          { containers: times(size, (name) => ({ ...CONTAINER, name })) },
        ),
      }),
  },
  {
    name: 'a Job with many scattered indexes',
    largest: 50_000,
    make: ({ add, size }) =>
      add(Job, {
        spec: jobSpec({
          completionMode: 'Indexed',
          completions: MAX_INT32,
          suspend: true,
          successPolicy: {
            rules: times(20, () => ({
              succeededIndexes: times(size / 10, (_, at) => 2 * at + 1).join(),
            })),
          },
        }),
        status: { succeeded: size, completedIndexes: times(size, (_, at) => 2 * at).join() },
      }),
  },
  {
    name: 'Jobs at the ends of their numbers',
    async make({ add, dice }) {
      for (const count of [0, MAX_INT32])
        await add(Job, {
          spec: jobSpec({
            completions: count,
            parallelism: MAX_INT32,
            backoffLimit: dice.pick(0, MAX_INT32),
            ttlSecondsAfterFinished: MAX_INT32,
            activeDeadlineSeconds: MAX_INT64,
          }),
        });
    },
  },
  {
    name: 'a CronJob with a long schedule',
    largest: 300_000,
    make: ({ add, size }) =>
      add(CronJob, { spec: cron(`${times(size, (_, at) => at % 60).join()} 0 1 1 *`) }),
  },
  {
    name: 'CronJobs that never run, or last ran at the ends of time',
    async make({ add, dice }) {
      for (const schedule of ['0 0 30 2 *', '* * * * *', '@every 2562047h'])
        for (const lastScheduleTime of DATES)
          await add(CronJob, {
            spec: cron(schedule, {
              timeZone: dice.pick('Europe/Berlin', 'Pacific/Apia'),
              startingDeadlineSeconds: MAX_INT64,
              successfulJobsHistoryLimit: MAX_INT32,
            }),
            status: { lastScheduleTime },
          });
    },
  },
];
