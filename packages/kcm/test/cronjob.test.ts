import { timestamp } from '@outtree/controller-framework';
import { CronJob, Job } from '@outtree/controller-framework/kinds';
import { FakeClock } from '@outtree/controller-framework/testing';
import { expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, runKcm, useCluster } from './cluster.js';

const HOUR_MS = 3_600_000;

useCluster();

it('starts a run whose deadline ends while the pass waits for the API server', async () => {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const due = Math.ceil(Date.now() / HOUR_MS) * HOUR_MS;
  const spec = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'a' }] };
  const cron = await client.create(CronJob, {
    metadata: { namespace, name: 'hourly' },
    spec: {
      schedule: '@hourly',
      timeZone: 'UTC',
      startingDeadlineSeconds: 10,
      jobTemplate: { spec: { template: { spec } } },
    },
  });
  await client.updateStatus(CronJob, cron, {
    lastScheduleTime: timestamp(due - HOUR_MS),
    active: [{ namespace, name: 'gone', uid: 'gone' }],
  });
  const clock = new FakeClock(due + 1000);
  onTestFinished(
    proxy.intercept(({ name }) => {
      if (name === 'gone') clock.advance(20_000);
      return undefined;
    }),
  );
  runKcm(['--controllers=cronjob'], clock);
  await expect.poll(() => client.list(Job, { namespace })).toHaveLength(1);
  expect(clock.now()).toBeGreaterThan(due + 10_000);
});
