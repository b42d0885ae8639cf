import { CloudControllers, LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import {
  addFinalizer,
  changed,
  type Context,
  defineController,
  flag,
  hasFinalizer,
  keyOf,
  type Outcome,
  reconcile,
  requeueAfter,
  skip,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import type { Cloud, CloudController } from '../../cloud.js';
import { nodesIn, type NodeView } from '../nodes/view.js';
import { cleanUp, THROUGH_STATUS } from './clean-up.js';
import { backendsAmong, exclusionOf, requestOf, wantsLoadBalancer } from './eligibility.js';
import { heldMessage } from './holds.js';
import { serviceMetrics } from './metrics.js';
import { type Applied, nextDriftCheck, nextSteps } from './next-step.js';
import { pauseOf } from './pause.js';
import { saveStatus } from './status.js';
import { type Synced, syncLoadBalancer } from './sync.js';

/** A Node is created and initialised within moments, and one update should cover both. */
const GATHER_NODES_MS = 1000;
const AWAIT_ADDRESS_MS = 5000;
/** Where there are no regular checks, a hold must still lapse once its cause has gone. */
const RECHECK_HELD_MS = 5 * 60_000;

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
    drift: flag.choice(
      'repair',
      ['repair', 'report', 'off'],
      'What a check for drift does: restore and add, or hold every change and report it. With off there are no checks.',
    ),
  },
  removals: {
    LoadBalancerUnwanted: 'A load balancer whose Service is deleted, or no longer asks for one.',
    ServiceChanged: 'What one edit of a Service takes from its load balancer.',
    NodesChanged: 'The backends that one load balancer loses in one update.',
    FirstSync: 'What the first sync after a start takes from one load balancer.',
    LoadBalancerDrift: 'What one check for drift takes from one load balancer.',
  },
  setup({ cache, clock, flags, metrics }, { provider: { loadBalancers } }: Cloud) {
    if (!loadBalancers) return skip('the provider has no load balancers');
    const [services, nodes] = [cache.of(Service), nodesIn(cache)];
    const counters = serviceMetrics(metrics);
    const applied = new Map<string, Applied>();
    /** Lets a Service be cleaned up even if someone strips its finalizer. */
    const owners = new Map<string, Service>();
    const nodeChanges = { version: 0, at: 0 };

    const drift = flags['load-balancer-drift-period'] > 0 ? flags.drift : 'off';
    const periodMs = drift === 'off' ? 0 : flags['load-balancer-drift-period'];
    const isServed = (service: Service): boolean => loadBalancers.serves?.(service) ?? true;

    const sync = async (key: string, cached: Service, context: Context): Promise<Outcome> => {
      const { version: nodesVersion, at: nodesChangedAt } = nodeChanges;
      const [last, now] = [applied.get(key), clock.monotonic()];
      let state: Applied = { driftCheckAt: 0, ...last, service: cached };
      const held: string[] = [];
      for (const step of nextSteps(cached, last, nodesVersion, now)) {
        // A check that fails is still due. Were it to go on as a sync, it would hold nothing.
        const unfinished = step.reason === 'LoadBalancerDrift' ? undefined : step.reason;
        applied.set(key, { ...state, unfinished });
        const request = {
          step,
          service: state.service,
          backends: backendsAmong(nodes.list()),
          drift,
        };
        const run = (): Promise<Synced> => syncLoadBalancer(loadBalancers, request, context);
        counters.countSync();
        const synced = await (step.reason === 'NodesChanged'
          ? counters.timeBackends(now - nodesChangedAt, run)
          : run());
        held.push(...synced.held);
        state = {
          service: synced.service,
          nodesVersion,
          driftCheckAt: step.backendsOnly ? state.driftCheckAt : nextDriftCheck(now, periodMs),
          unfinished: synced.awaitsAddress ? step.reason : undefined,
          mustCheck: held.length > 0 || (step.backendsOnly && state.mustCheck),
        };
      }
      const client = context.client.because(held.length > 0 ? 'ChangeHeld' : 'HoldEnded');
      const report = { held: heldMessage(cached, held) ?? null };
      const service = await saveStatus(state.service, report, { client, clock });
      owners.set(key, service);
      applied.set(key, { ...state, service });
      if (state.unfinished) return requeueAfter(AWAIT_ADDRESS_MS);
      const untilCheck = state.driftCheckAt - clock.monotonic();
      return requeueAfter(state.mustCheck ? Math.min(untilCheck, RECHECK_HELD_MS) : untilCheck);
    };

    return reconcile(services)
      .named('service')
      .workers(flags['concurrent-service-syncs'])
      .when(
        changed((service) => [
          requestOf(service),
          pauseOf(service),
          hasFinalizer(service, LOAD_BALANCER_FINALIZER),
        ]),
      )
      .onChange(services, (before, after) => {
        // Its last state says whether it was paused.
        if (!before || before.metadata.uid === after?.metadata.uid) return;
        const key = keyOf(before);
        if (owners.get(key)?.metadata.uid === before.metadata.uid) owners.set(key, before);
      })
      .onChange(nodes, (before, after, queue) => {
        if (before && after && !backendChanged(before, after)) return;
        Object.assign(nodeChanges, { version: nodeChanges.version + 1, at: clock.monotonic() });
        for (const key of owners.keys()) queue.add(key, GATHER_NODES_MS);
      })
      .withKey(async (key, context) => {
        const [cached, owner] = [services.get(key), owners.get(key)];
        const forget = (): void => {
          owners.delete(key);
          applied.delete(key);
        };
        if (owner && owner.metadata.uid !== cached?.metadata.uid) {
          if (pauseOf(owner))
            context.log.warn('Leaving the load balancer of a paused Service that is gone');
          else await cleanUp(loadBalancers, owner, context);
          forget();
        }
        if (!cached) return undefined;

        const isWanted = wantsLoadBalancer(cached);
        const owns = owners.has(key) || hasFinalizer(cached, LOAD_BALANCER_FINALIZER);
        const paused = (isWanted ? isServed(cached) : owns) ? pauseOf(cached) : undefined;
        const client = context.client.because(paused ? 'Paused' : 'Resumed');
        let service = await saveStatus(cached, { paused: paused ?? null }, { client, clock });
        if (paused) {
          const last = applied.get(key);
          if (owners.has(key)) owners.set(key, service);
          if (last && periodMs > 0) applied.set(key, { ...last, mustCheck: true });
          return undefined;
        }
        if (!isWanted) {
          // A clean-up that is cut short leaves nothing to go by.
          applied.delete(key);
          if (owns) await cleanUp(loadBalancers, service, context);
          forget();
          return undefined;
        }

        service = await addFinalizer(
          context.client,
          Service,
          service,
          LOAD_BALANCER_FINALIZER,
          THROUGH_STATUS,
        );
        if (!isServed(service)) {
          applied.delete(key);
          return undefined;
        }
        owners.set(key, service);
        return sync(key, service, context);
      });
  },
});
