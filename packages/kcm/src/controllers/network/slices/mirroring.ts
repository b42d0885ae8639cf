import {
  changed,
  type Controller,
  defineController,
  exponentialBuckets,
  flag,
  keyOf,
  reconcile,
} from '@outtree/controller-framework';
import { Endpoints, Service } from '@outtree/controller-framework/kinds';
import { MetricFamily } from '../../../metric-family.js';
import { reportingFailure } from '../failures.js';
import { COUNT_BUCKETS, endpointsPerSync } from './metrics.js';
import { isMirrored, lacksSelector, planMirror } from './mirror-plan.js';
import { mirroredGroups } from './mirrored-groups.js';
import { SlicePublisher } from './publisher.js';

const PREFIX = 'endpoint_slice_mirroring_controller';

export const endpointSliceMirroring: Controller = defineController({
  name: 'endpointslice-mirroring-controller',
  aliases: ['endpointslicemirroring'],
  summary: 'Copies the Endpoints of Services without a selector into EndpointSlices.',
  serviceAccount: 'endpointslicemirroring-controller',
  eventSource: 'endpoint-slice-mirroring-controller',
  removals: {
    SliceUnneeded:
      'A mirrored EndpointSlice that is no longer needed, whose endpoints stay published while it is held.',
  },
  flags: {
    'mirroring-concurrent-service-endpoint-syncs': flag.workers(5, 'mirrored Endpoints'),
    'mirroring-endpointslice-updates-batch-period': flag.duration(
      '0s',
      'How long to wait before repairing a mirrored EndpointSlice that someone changed.',
    ),
    'mirroring-max-endpoints-per-subset': flag.integer(
      1000,
      'The most addresses that are mirrored from one subset.',
      { min: 1, max: 1000 },
    ),
  },
  setup(setup) {
    const { cache, flags, metrics } = setup;
    const capacity = flags['mirroring-max-endpoints-per-subset'];
    const batchMs = flags['mirroring-endpointslice-updates-batch-period'];
    const services = cache.of(Service);
    const allEndpoints = cache.of(Endpoints);
    const publisher = new SlicePublisher(setup, 'endpointslicemirroring-controller.k8s.io', PREFIX);
    const family = new MetricFamily(metrics, PREFIX);
    const updated = endpointsPerSync(family, 'updated');
    const skipped = family.histogram(
      'addresses_skipped_per_sync',
      'Addresses left out in one pass.',
      COUNT_BUCKETS,
    );
    const duration = family.histogram(
      'endpoints_sync_duration',
      'Seconds that one pass took.',
      exponentialBuckets(0.001, 2, 15),
    );

    return reconcile(allEndpoints)
      .named('endpoint_slice_mirroring')
      .workers(flags['mirroring-concurrent-service-endpoint-syncs'])
      .backoff({ initialMs: 1000, maxMs: 100_000 })
      .when((_before, after) => lacksSelector(services.get(keyOf(after))))
      .watches(
        services,
        keyOf,
        changed(({ spec }) => !spec.selector),
      )
      .watchesLater(batchMs, publisher.store, publisher.serviceKeyOf)
      .withKey(async (key, context) => {
        const { client, events, clock } = context;
        const startedAt = clock.monotonic();
        const owner = allEndpoints.get(key);
        const slices = publisher.slicesOf(key);
        if (!owner || !isMirrored(owner, services.get(key))) {
          publisher.forget(key);
          return publisher.remove(client, slices);
        }
        const { groups, invalid, excess } = mirroredGroups(owner, capacity);
        if (invalid > 0)
          events.warning(
            owner,
            'InvalidIPAddress',
            `${invalid} addresses are not mirrored, because they are not valid IP addresses`,
          );
        if (excess > 0)
          events.warning(
            owner,
            'TooManyAddressesToMirror',
            `${excess} addresses are not mirrored, because a subset may have only ${capacity}; write EndpointSlices instead`,
          );
        const labels = publisher.labelsFor(owner);
        const { plan, annotations } = planMirror(owner, slices, { groups, labels, capacity });
        publisher.measure(key, groups, capacity);
        await publisher
          .apply(client, plan, { owner, labels, annotate: () => annotations })
          .catch(reportingFailure(context, owner, 'FailedToUpdateEndpointSlices'));
        updated.observe(plan.tally.updated);
        skipped.observe(invalid + excess);
        duration.observe((clock.monotonic() - startedAt) / 1000);
      });
  },
});
