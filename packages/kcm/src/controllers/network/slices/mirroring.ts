import {
  changed,
  type Controller,
  defineController,
  exponentialBuckets,
  flag,
  isEquivalent,
  keyOf,
  labelOf,
  reconcile,
} from '@outtree/controller-framework';
import { Endpoints, Service } from '@outtree/controller-framework/kinds';
import type { Histogram } from '../../../common/metric-types.js';
import { withEntries } from '../../../common/string-maps.js';
import { reportingFailure } from '../failures.js';
import { isLeaderLock, TRIGGER_TIME } from '../members.js';
import { COUNT_BUCKETS } from './metrics.js';
import { mirroredGroups } from './mirrored-groups.js';
import { planSlices } from './packing.js';
import { SlicePublisher } from './publisher.js';

const PREFIX = 'endpoint_slice_mirroring_controller';
const NOT_MIRRORED = {
  [TRIGGER_TIME]: undefined,
  'kubectl.kubernetes.io/last-applied-configuration': undefined,
};

export const endpointSliceMirroring: Controller = defineController({
  name: 'endpointslice-mirroring-controller',
  aliases: ['endpointslicemirroring'],
  summary: 'Copies the Endpoints of Services without a selector into EndpointSlices.',
  serviceAccount: 'endpointslicemirroring-controller',
  eventSource: 'endpoint-slice-mirroring-controller',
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
    const services = cache.of(Service);
    const allEndpoints = cache.of(Endpoints);
    const publisher = new SlicePublisher(setup, 'endpointslicemirroring-controller.k8s.io', PREFIX);
    const histogram = (name: string, help: string, buckets = COUNT_BUCKETS): Histogram =>
      metrics.histogram({ name: `${PREFIX}_${name}`, help, buckets });
    const updated = histogram('endpoints_updated_per_sync', 'Endpoints updated in one pass.');
    const skipped = histogram('addresses_skipped_per_sync', 'Addresses left out in one pass.');
    const duration = histogram(
      'endpoints_sync_duration',
      'Seconds that one pass took.',
      exponentialBuckets(0.001, 2, 15),
    );
    const lacksSelector = (key: string): boolean => {
      const service = services.get(key);
      return service !== undefined && !service.spec.selector;
    };

    return reconcile(allEndpoints)
      .named('endpoint_slice_mirroring')
      .workers(flags['mirroring-concurrent-service-endpoint-syncs'])
      .backoff({ initialMs: 1000, maxMs: 100_000 })
      .when((_before, after) => lacksSelector(keyOf(after)))
      .watches(
        services,
        keyOf,
        changed(({ spec }) => !spec.selector),
      )
      .onChange(
        publisher.store,
        publisher.queueOwners(flags['mirroring-endpointslice-updates-batch-period']),
      )
      .withKey(async (key, context) => {
        const { client, events, clock } = context;
        const startedAt = clock.monotonic();
        const owner = allEndpoints.get(key);
        const slices = publisher.slicesOf(key);
        if (!owner || !lacksSelector(key) || optsOut(owner)) {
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
        const annotations = withEntries(owner.metadata.annotations, NOT_MIRRORED);
        const plan = planSlices(slices, groups, {
          ownerUid: owner.metadata.uid,
          capacity,
          hasRightMetadata: ({ metadata }) =>
            isEquivalent(metadata.labels, labels) &&
            isEquivalent(metadata.annotations, annotations),
        });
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

function optsOut(endpoints: Endpoints): boolean {
  return (
    labelOf(endpoints, 'endpointslice.kubernetes.io/skip-mirror') === 'true' ||
    isLeaderLock(endpoints)
  );
}
