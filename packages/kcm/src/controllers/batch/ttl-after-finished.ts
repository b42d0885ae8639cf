import {
  type Controller,
  defineController,
  exponentialBuckets,
  flag,
  reconcile,
  requeueAt,
} from '@outtree/controller-framework';
import { Job } from '@outtree/controller-framework/kinds';
import { expiryOf } from './finished.js';

export const ttlAfterFinished: Controller = defineController({
  name: 'ttl-after-finished-controller',
  aliases: ['ttl-after-finished'],
  summary: 'Deletes finished Jobs once their time to live is over.',
  serviceAccount: 'ttl-after-finished-controller',
  removals: {
    JobExpired: 'A finished Job whose ttlSecondsAfterFinished has passed.',
  },
  flags: { 'concurrent-ttl-after-finished-syncs': flag.workers(5, 'finished Jobs') },
  setup({ cache, flags, metrics }) {
    const lateness = metrics.histogram({
      name: 'ttl_after_finished_controller_job_deletion_duration_seconds',
      help: 'Seconds from the expiry of a Job to its deletion.',
      buckets: exponentialBuckets(0.1, 2, 14),
    });
    return reconcile(cache.of(Job))
      .named('ttl_jobs_to_delete')
      .workers(flags['concurrent-ttl-after-finished-syncs'])
      .when((before, after) => expiryOf(before) !== expiryOf(after))
      .with(async (job, { client, clock }) => {
        const expiry = expiryOf(job);
        if (expiry > clock.now()) return requeueAt(clock.now(), expiry);
        // The precondition stops the delete if the time to live has just been raised.
        const options = { propagationPolicy: 'Foreground', ifUnchanged: true } as const;
        if (await client.because('JobExpired').delete(Job, job, options))
          lateness.observe((clock.now() - expiry) / 1000);
        return undefined;
      });
  },
});
