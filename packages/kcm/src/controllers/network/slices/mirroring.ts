import { isIP, SocketAddress } from 'node:net';
import {
  type Controller,
  defineController,
  exponentialBuckets,
  flag,
  groupBy,
  isEquivalent,
  keyOf,
  labelOf,
  changed,
  reconcile,
} from '@outtree/controller-framework';
import { Endpoints, Service } from '@outtree/controller-framework/kinds';
import type { Histogram } from '../../../common/metric-types.js';
import { withEntries } from '../../../common/string-maps.js';
import { type Address, offersIn, pack } from '../endpoints/subsets.js';
import { reportingFailure } from '../failures.js';
import { familyOf, isLeaderLock, TRIGGER_TIME } from '../members.js';
import { type Endpoint, type Group, planSlices } from './packing.js';
import { COUNT_BUCKETS, SlicePublisher } from './publisher.js';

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
      .onChange(publisher.store, (before, after, queue) => {
        for (const slice of [before, after]) {
          const key = slice && publisher.serviceKeyOf(slice);
          if (key) queue.add(key, flags['mirroring-endpointslice-updates-batch-period']);
        }
      })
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

/** Of a subset that is too large, the ready addresses are kept first. */
export function mirroredGroups(
  { subsets }: Pick<Endpoints, 'subsets'>,
  capacity: number,
): { groups: Group[]; invalid: number; excess: number } {
  const result = { groups: [] as Group[], invalid: 0, excess: 0 };
  for (const { addresses = [], notReadyAddresses = [], ports = [] } of pack(offersIn(subsets))) {
    const valid = [
      ...addresses.flatMap((each) => mirror(each, true)),
      ...notReadyAddresses.flatMap((each) => mirror(each, false)),
    ];
    result.invalid += addresses.length + notReadyAddresses.length - valid.length;
    result.excess += valid.splice(capacity).length;
    for (const [addressType, endpoints] of groupBy(valid, (each) =>
      familyOf(each.addresses[0] ?? ''),
    ))
      result.groups.push({ addressType, ports, endpoints });
  }
  return result;
}

function mirror({ ip, hostname, nodeName, targetRef }: Address, ready: boolean): Endpoint[] {
  // Kubernetes reads 010.0.0.1 as 10.0.0.1, and an IPv4-mapped address as IPv4.
  const plain = ip.replace(/^::ffff:(?=.*\.)/i, '').replace(/(?<=^|\.)0+(?=\d+(\.|$))/g, '');
  if (!isIP(plain)) return [];
  const address =
    isIP(plain) === 6 ? new SocketAddress({ address: plain, family: 'ipv6' }).address : plain;
  return [{ addresses: [address], conditions: { ready }, hostname, nodeName, targetRef }];
}
