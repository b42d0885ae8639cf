import { CloudControllers, LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import {
  addFinalizer,
  changed,
  defineController,
  flag,
  hasFinalizer,
  reconcile,
  requeueAfter,
  skip,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import type { Cloud, CloudController } from '../../cloud.js';
import { nodesIn, type NodeView } from '../nodes/view.js';
import { cleanUp, THROUGH_STATUS } from './clean-up.js';
import { backendsAmong, exclusionOf, requestOf, wantsLoadBalancer } from './eligibility.js';
import { serviceMetrics } from './metrics.js';
import { type Applied, nextDriftCheck, nextStep } from './next-step.js';
import { syncLoadBalancer } from './sync.js';

/** A Node is created and initialised within moments, and one update should cover both. */
const GATHER_NODES_MS = 1000;
const AWAIT_ADDRESS_MS = 5000;

const backendChanged = changed<NodeView>(
  (node) => exclusionOf(node) ?? [node.spec.providerID, node.metadata.labels],
);

export const serviceLoadBalancers: CloudController = defineController({
  ...CloudControllers.service,
  summary:
    'Gives each Service of type LoadBalancer its load balancer, and deletes it with the Service.',
  serviceAccount: 'service-controller',
  eventSource: 'service-controller',
  flags: {
    'concurrent-service-syncs': flag.workers(50, 'Services'),
    'load-balancer-drift-period': flag.duration(
      '5m',
      'How often each load balancer is compared with its Service and repaired, or 0 for never.',
    ),
  },
  setup({ cache, clock, flags, metrics }, { provider: { loadBalancers } }: Cloud) {
    if (!loadBalancers) return skip('the provider has no load balancers');
    const [services, nodes] = [cache.of(Service), nodesIn(cache)];
    const counters = serviceMetrics(metrics);
    const applied = new Map<string, Applied>();
    /** Lets a Service be cleaned up even if someone strips its finalizer. */
    const owners = new Map<string, Service>();
    const nodeChanges = { version: 0, at: 0 };

    return reconcile(services)
      .named('service')
      .workers(flags['concurrent-service-syncs'])
      .when(
        changed((service) => [requestOf(service), hasFinalizer(service, LOAD_BALANCER_FINALIZER)]),
      )
      .onChange(nodes, (before, after, queue) => {
        if (before && after && !backendChanged(before, after)) return;
        Object.assign(nodeChanges, { version: nodeChanges.version + 1, at: clock.monotonic() });
        for (const key of owners.keys()) queue.add(key, GATHER_NODES_MS);
      })
      .withKey(async (key, context) => {
        const [cached, owner, last] = [services.get(key), owners.get(key), applied.get(key)];
        // Until this run succeeds, nothing is known of the cloud.
        applied.delete(key);
        if (owner && owner.metadata.uid !== cached?.metadata.uid) {
          await cleanUp(loadBalancers, owner, context);
          owners.delete(key);
        }
        if (!cached || !wantsLoadBalancer(cached)) {
          if (cached && (owners.has(key) || hasFinalizer(cached, LOAD_BALANCER_FINALIZER)))
            await cleanUp(loadBalancers, cached, context);
          owners.delete(key);
          return undefined;
        }

        let service: Service = await addFinalizer(
          context.client,
          Service,
          cached,
          LOAD_BALANCER_FINALIZER,
          THROUGH_STATUS,
        );
        if (loadBalancers.serves?.(service) === false) return undefined;
        owners.set(key, service);
        const { version: nodesVersion, at: nodesChangedAt } = nodeChanges;
        const now = clock.monotonic();
        const step = nextStep(service, last, nodesVersion, now);
        if (step) {
          const sync = (): Promise<Service> =>
            syncLoadBalancer(loadBalancers, step, service, backendsAmong(nodes.list()), context);
          counters.countSync();
          service = await (step === 'update-backends'
            ? counters.timeBackends(now - nodesChangedAt, sync)
            : sync());
        }
        const scheduled = service.status.loadBalancer?.ingress
          ? nextDriftCheck(now, flags['load-balancer-drift-period'])
          : now + AWAIT_ADDRESS_MS;
        const driftCheckAt =
          last && (!step || step === 'update-backends') ? last.driftCheckAt : scheduled;
        owners.set(key, service);
        applied.set(key, { service, nodesVersion, driftCheckAt });
        return requeueAfter(driftCheckAt - clock.monotonic());
      });
  },
});
