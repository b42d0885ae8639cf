import { CloudControllers, LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import {
  addFinalizer,
  changed,
  defineController,
  flag,
  keyOf,
  reconcile,
  skip,
} from '@outtree/controller-framework';
import { Service } from '@outtree/controller-framework/kinds';
import { because, type Cloud, type CloudController } from '../../cloud.js';
import { nodesIn } from '../nodes/view.js';
import { classFlags, classOf, FINALIZER_PREFIX, finalizerOf, managerFinalizers } from './class.js';
import { cleanUp, THROUGH_STATUS } from './clean-up.js';
import { requestOf } from './eligibility.js';
import { Follower } from './follower.js';
import { pauseOf } from './pause.js';
import { scopeOf, standingOf } from './standing.js';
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
    ...classFlags,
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
  finalizers: [LOAD_BALANCER_FINALIZER, FINALIZER_PREFIX],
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
    const scope = scopeOf(flags['load-balancer-class'], loadBalancers);
    const finalizer = finalizerOf(scope.className);

    return reconcile(services)
      .named('service')
      .workers(flags['concurrent-service-syncs'])
      .when(
        changed((service) => [
          requestOf(service),
          pauseOf(service),
          classOf(service),
          managerFinalizers(service),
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
          else await cleanUp(loadBalancers, scope, owner, context);
          owners.delete(key);
          follower.forget(key);
        }
        if (!cached) return undefined;

        const standing = standingOf(cached, scope, owners.has(key));
        const isPausable = ['wanted', 'unwanted'].includes(standing.is);
        const paused = isPausable ? pauseOf(cached) : undefined;
        const noting = because(context, paused ? 'Paused' : 'Resumed');
        let service =
          standing.is === 'foreign'
            ? cached
            : await saveStatus(cached, { paused: paused ?? null }, noting);
        if (paused) return follower.notePause(key);
        if (standing.is !== 'wanted') follower.forget(key);

        switch (standing.is) {
          case 'wanted':
          case 'delegated':
            service = await addFinalizer(
              context.client,
              Service,
              service,
              finalizer,
              THROUGH_STATUS,
            );
            if (standing.is === 'delegated') return undefined;
            owners.set(key, service);
            return follower.follow(service, context);
          case 'blocked': {
            const { problem } = standing;
            context.events.warning(service, problem.reason, problem.message);
            await saveStatus(service, { problems: [problem] }, because(context, problem.reason));
            return undefined;
          }
          case 'unwanted':
            await cleanUp(loadBalancers, scope, service, context);
            break;
          case 'plain':
            // One that was blocked has no finalizer, and so no clean-up that would do this.
            await saveStatus(service, { problems: [] }, because(context, 'LoadBalancerUnwanted'));
            break;
          case 'foreign':
        }
        owners.delete(key);
        return undefined;
      });
  },
});
