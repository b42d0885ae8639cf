import { CloudControllers, LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import {
  addFinalizer,
  changed,
  defineController,
  flag,
  hasFinalizer,
  keyOf,
  reconcile,
  skip,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import { because, type Cloud, type CloudController } from '../../cloud.js';
import { nodesIn } from '../nodes/view.js';
import { cleanUp, THROUGH_STATUS } from './clean-up.js';
import { requestOf, wantsLoadBalancer } from './eligibility.js';
import { Follower } from './follower.js';
import { pauseOf } from './pause.js';
import { saveStatus } from './status.js';

/** A Node is created and initialised within moments, and one update should cover both. */
const GATHER_NODES_MS = 1000;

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
    const follower = new Follower({
      cloud: loadBalancers,
      nodes,
      clock,
      metrics,
      drift: flags.drift,
      periodMs: flags['load-balancer-drift-period'],
    });
    /** Lets a Service be cleaned up even if someone strips its finalizer. */
    const owners = new Map<string, Service>();
    const isServed = (service: Service): boolean => loadBalancers.serves?.(service) ?? true;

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
        // The last state of a Service that is gone says whether it was paused, and had an address.
        if (!before || before.metadata.uid === after?.metadata.uid) return;
        const key = keyOf(before);
        if (owners.get(key)?.metadata.uid === before.metadata.uid) owners.set(key, before);
      })
      .onChange(nodes, (before, after, queue) => {
        for (const key of follower.noteNodeChange(before, after)) queue.add(key, GATHER_NODES_MS);
      })
      .withKey(async (key, context) => {
        const [cached, owner] = [services.get(key), owners.get(key)];
        if (owner && owner.metadata.uid !== cached?.metadata.uid) {
          if (pauseOf(owner))
            context.log.warn('Leaving the load balancer of a paused Service that is gone');
          else await cleanUp(loadBalancers, owner, context);
          owners.delete(key);
          follower.forget(key);
        }
        if (!cached) return undefined;

        const isWanted = wantsLoadBalancer(cached);
        const owns = owners.has(key) || hasFinalizer(cached, LOAD_BALANCER_FINALIZER);
        const paused = (isWanted ? isServed(cached) : owns) ? pauseOf(cached) : undefined;
        const noting = because(context, paused ? 'Paused' : 'Resumed');
        let service = await saveStatus(cached, { paused: paused ?? null }, noting);
        if (paused) return follower.notePause(key);
        if (!isWanted || !isServed(service)) follower.forget(key);
        if (!isWanted) {
          if (owns) await cleanUp(loadBalancers, service, context);
          owners.delete(key);
          return undefined;
        }

        service = await addFinalizer(
          context.client,
          Service,
          service,
          LOAD_BALANCER_FINALIZER,
          THROUGH_STATUS,
        );
        if (!isServed(service)) return undefined;
        owners.set(key, service);
        return follower.follow(service, context);
      });
  },
});
