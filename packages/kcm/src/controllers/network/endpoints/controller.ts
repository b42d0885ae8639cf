import {
  annotationOf,
  changed,
  type Controller,
  defineController,
  flag,
  isEquivalent,
  keyOf,
  type Premise,
  reconcile,
  splitKey,
  type StringMap,
} from '@outtree/controller-framework';
import { Endpoints, Service } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import { reportingFailure } from '../failures.js';
import { HEADLESS, isHeadless, isLeaderLock, selectorOf, TRIGGER_TIME } from '../members.js';
import { type Members, Membership, queueServicesOfPod } from '../membership.js';
import { pack, type Subset } from './repack.js';
import { countAddresses, MAX_ADDRESSES, offerAlike, subsetsOf, truncate } from './subsets.js';

const MANAGED_BY: StringMap = { 'endpoints.kubernetes.io/managed-by': 'endpoint-controller' };
const OVER_CAPACITY = 'endpoints.kubernetes.io/over-capacity';

export const endpoints: Controller = defineController({
  name: 'endpoints-controller',
  aliases: ['endpoint'],
  summary: 'Lists the pods of each Service in its Endpoints.',
  serviceAccount: 'endpoint-controller',
  eventSource: 'endpoint-controller',
  removals: {
    ServiceGone: 'The Endpoints of a Service that is gone.',
  },
  flags: {
    'concurrent-endpoint-syncs': flag.workers(5, 'Endpoints'),
    'endpoint-updates-batch-period': flag.duration(
      '0s',
      'How long changes of pods are collected before Endpoints are written.',
    ),
  },
  setup({ cache, flags, gates }) {
    const services = cache.of(Service);
    const allEndpoints = cache.of(Endpoints);
    const membership = new Membership(cache, gates.enabled('SidecarPortsInEndpoints'));
    const ownLabels = gates.enabled('EndpointsManagedByLabel') ? MANAGED_BY : {};

    return (
      reconcile(services)
        .named('endpoint')
        .foldBursts()
        .workers(flags['concurrent-endpoint-syncs'])
        .when(changed(({ metadata, spec }) => [metadata.labels, spec]))
        .onChange(
          membership.pods,
          queueServicesOfPod(cache, flags['endpoint-updates-batch-period']),
        )
        // People create Endpoints before their Service, so a new one must not count as left over.
        .onChange(allEndpoints, (before, after, queue) => {
          if (before && !after && services.get(before.metadata)) queue.add(keyOf(before));
        })
        .onStart((queue) => {
          for (const each of allEndpoints.list()) if (!isLeaderLock(each)) queue.add(keyOf(each));
        })
        .withKey(async (key, context) => {
          const { client } = context;
          const [service, current] = [services.get(key), allEndpoints.get(key)];
          if (!service) {
            membership.forget(key);
            const provided: Premise = async (reader) => !(await reader.get(Service, splitKey(key)));
            if (current)
              await client.because({ reason: 'ServiceGone', provided }).delete(Endpoints, current);
            return;
          }
          const selector = selectorOf(service);
          const next =
            selector &&
            nextEndpoints(service, membership.of(service, selector), current, ownLabels);
          if (!next) return;
          const { subsets, ...metadata } = next;
          const writer = client.because('EndpointsChanged', service);
          if (current) {
            await writer
              .update(Endpoints, {
                ...current,
                metadata: { ...current.metadata, ...metadata },
                subsets,
              })
              .catch(reportingFailure(context, current, 'FailedToUpdateEndpoint'));
          } else {
            const name = splitKey(key);
            const target = { apiVersion: 'v1', kind: 'Endpoints', ...name };
            await writer
              .create(Endpoints, { metadata: { ...name, ...metadata }, subsets })
              .catch(reportingFailure(context, target, 'FailedToCreateEndpoint'));
          }
        })
    );
  },
});

/** What to write, or nothing if the current object will do. */
function nextEndpoints(
  service: Service,
  { pods, triggerTime }: Members,
  current: Endpoints | undefined,
  ownLabels: StringMap,
): { labels: StringMap; annotations: StringMap; subsets: Subset[] } | undefined {
  const all = pack(subsetsOf(service, pods));
  const overCapacity = countAddresses(all) > MAX_ADDRESSES ? 'truncated' : undefined;
  const subsets = overCapacity ? truncate(all, current?.subsets) : all;
  const labels = withEntries(service.metadata.labels, {
    [HEADLESS]: isHeadless(service) ? '' : undefined,
    ...ownLabels,
  });
  if (
    current &&
    offerAlike(current.subsets, subsets) &&
    isEquivalent(current.metadata.labels, labels) &&
    annotationOf(current, OVER_CAPACITY) === overCapacity
  )
    return undefined;
  const annotations = withEntries(current?.metadata.annotations, {
    [TRIGGER_TIME]: triggerTime,
    [OVER_CAPACITY]: overCapacity,
  });
  return { labels, annotations, subsets };
}
