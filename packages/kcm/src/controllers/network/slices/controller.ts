import {
  changed,
  type Context,
  type Controller,
  defineController,
  flag,
  isEqual,
  isEquivalent,
  keyOf,
  labelOf,
  type LabelSelector,
  reconcile,
  ReconcileError,
  waitsFor,
} from '@outtree/controller-framework';
import { type EndpointSlice, Service } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import { nodesIn, type NodeView } from '../../../views/nodes.js';
import { byNodeName, type PodView } from '../../../views/pods.js';
import { reportingFailure } from '../failures.js';
import { HEADLESS, isHeadless, selectorOf, TRIGGER_TIME } from '../members.js';
import { Membership, queueServicesOfPod } from '../membership.js';
import { serviceWaits } from '../waits.js';
import { distributionOf, groupsOf, isStranded, knownDistributions } from './groups.js';
import { serviceMetrics } from './metrics.js';
import { endpointsIn, type Group, planSlices } from './packing.js';
import { SlicePublisher } from './publisher.js';
import { balanceZones, capacityOf, wantsZoneBalance, ZONE, zoneShares } from './zone-balance.js';

const PREFIX = 'endpoint_slice_controller';
const FAILED = 'FailedToUpdateEndpointSlices';
/** Keeps a fight with another writer slow. */
const REPAIR_DELAY_MS = 1000;

export const endpointSlice: Controller = defineController({
  name: 'endpointslice-controller',
  aliases: ['endpointslice'],
  summary: 'Lists the pods of each Service in EndpointSlices.',
  serviceAccount: 'endpointslice-controller',
  eventSource: 'endpoint-slice-controller',
  removals: {
    SliceUnneeded:
      'An EndpointSlice that its Service no longer needs, whose endpoints stay published while it is held.',
  },
  flags: {
    'concurrent-service-endpoint-syncs': flag.workers(5, "Services' EndpointSlices"),
    'endpointslice-updates-batch-period': flag.duration(
      '0s',
      'How long changes of pods are collected before EndpointSlices are written.',
    ),
    'max-endpoints-per-slice': flag.integer(100, 'The most endpoints in one EndpointSlice.', {
      min: 1,
      max: 1000,
    }),
  },
  setup(setup) {
    const { cache, flags, gates, metrics } = setup;
    const { 'max-endpoints-per-slice': capacity, 'endpointslice-updates-batch-period': batchMs } =
      flags;
    const services = cache.of(Service);
    const nodes = nodesIn(cache);
    const membership = new Membership(cache, gates.enabled('SidecarPortsInSlices'));
    const publisher = new SlicePublisher(setup, 'endpointslice-controller.k8s.io', PREFIX);
    const distributions = knownDistributions(gates);
    const balancesZones = gates.enabled('TopologyAwareHints');
    const surroundings = {
      nodeNamed: (name: string) => nodes.get(name),
      distributions,
      unknownZone: gates.enabled('HintsOnlyForKnownZones') ? undefined : '',
    };
    const distribution = (service: Service): string => distributionOf(service, distributions) ?? '';
    const { syncs, slicesChanged } = serviceMetrics(metrics, PREFIX, () =>
      services.list().map(distribution),
    );
    const zoneBalanced = services.index((service) =>
      wantsZoneBalance(service) ? 'yes' : undefined,
    );
    let measured: { shares: ReturnType<typeof zoneShares> } | undefined;

    function hint(
      service: Service,
      groups: Group[],
      slices: EndpointSlice[],
      { events }: Context,
    ): readonly Group[] {
      if (!balancesZones || !wantsZoneBalance(service)) return groups;
      measured ??= { shares: zoneShares(nodes.list()) };
      const published = slices.flatMap(endpointsIn);
      const { groups: hinted, obstacle } = balanceZones(groups, measured.shares, published);
      if (obstacle)
        events.warning(service, 'TopologyAwareHintsDisabled', `No zone hints: ${obstacle}`);
      else if (!published.some(({ hints }) => hints))
        events.normal(service, 'TopologyAwareHintsEnabled', 'The endpoints now have zone hints');
      return hinted;
    }

    async function publish(
      service: Service,
      selector: LabelSelector,
      context: Context,
    ): Promise<void> {
      const { pods, triggerTime } = membership.of(service, selector);
      const selected = (): PodView[] =>
        membership.pods.matching(service.metadata.namespace, selector);
      waitsFor(context, serviceWaits(service, pods, selected));
      const slices = publisher.slicesOf(keyOf(service));
      const groups = (service.spec.ipFamilies ?? ['IPv4']).flatMap((family) =>
        hint(
          service,
          groupsOf(service, family, pods, surroundings),
          slices.filter(({ addressType }) => addressType === family),
          context,
        ),
      );
      const labels = publisher.labelsFor(service, {
        [HEADLESS]: isHeadless(service) ? '' : undefined,
      });
      const plan = planSlices(slices, groups, {
        ownerUid: service.metadata.uid,
        capacity,
        hasRightMetadata: ({ metadata }) => isEquivalent(metadata.labels, labels),
      });
      publisher.measure(keyOf(service), groups, capacity);
      await publisher
        .apply(context.client, plan, {
          owner: service,
          labels,
          annotate: (current) => withEntries(current, { [TRIGGER_TIME]: triggerTime }),
        })
        .catch(reportingFailure(context, service, FAILED));
      slicesChanged.observe(
        {
          topology: wantsZoneBalance(service) ? 'Auto' : 'Disabled',
          traffic_distribution: distribution(service),
        },
        plan.create.length + plan.update.length + plan.remove.length,
      );
      const stranded = pods.find((pod) => isStranded(pod, service, surroundings));
      if (stranded)
        throw new ReconcileError(
          FAILED,
          `Pod ${stranded.metadata.name} is left out, because its node ${stranded.spec.nodeName ?? ''} does not exist`,
          { terminal: true },
        );
    }

    return reconcile(services)
      .named('endpoint_slice')
      .foldBursts()
      .workers(flags['concurrent-service-endpoint-syncs'])
      .backoff({ initialMs: 1000, maxMs: 1_000_000 })
      .when(changed(({ metadata, spec }) => [metadata.labels, metadata.annotations, spec]))
      .onChange(membership.pods, queueServicesOfPod(cache, batchMs))
      .watchesLater(Math.max(batchMs, REPAIR_DELAY_MS), publisher.store, publisher.serviceKeyOf)
      .onChange(nodes, (before, after, queue) => {
        const differs = (pick: (node: NodeView) => unknown): boolean =>
          !before || !after || !isEqual(pick(before), pick(after));
        if (differs(capacityOf)) {
          measured = undefined;
          for (const service of zoneBalanced.get('yes')) queue.add(keyOf(service), batchMs);
        }
        if (!differs((node) => labelOf(node, ZONE))) return;
        for (const pod of membership.pods
          .index(byNodeName)
          .get((after ?? before)?.metadata.name ?? ''))
          for (const service of services.selecting(pod, selectorOf))
            queue.add(keyOf(service), batchMs);
      })
      .withKey(async (key, context) => {
        const service = services.get(key);
        const selector = service && selectorOf(service);
        if (!selector) {
          membership.forget(key);
          publisher.forget(key);
          return;
        }
        try {
          await publish(service, selector, context);
          syncs.inc({ result: 'success' });
        } catch (error) {
          syncs.inc({ result: 'error' });
          throw error;
        }
      });
  },
});
