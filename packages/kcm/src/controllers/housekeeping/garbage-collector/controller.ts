import {
  type Controller,
  defineController,
  discover,
  flag,
  type KubeObject,
  type Loop,
  type Queue,
  reconcileKeys,
  requeueAfter,
  skip,
} from '@outtree/controller-framework';
import { onApiChanges, REDISCOVERY_MS } from '../served-kinds.js';
import { Collector } from './collect.js';
import { dutyOf, FOREGROUND, ORPHAN } from './decide.js';
import { OwnerGraph } from './graph.js';
import { OwnerVerifier } from './owners.js';

const LISTS = 'lists';

export const garbageCollector: Controller = defineController({
  name: 'garbage-collector-controller',
  aliases: ['garbagecollector'],
  summary:
    'Deletes objects whose owners are gone, and carries out foreground and orphan deletions.',
  serviceAccount: 'generic-garbage-collector',
  removals: {
    OwnerGone: 'An object whose owners are all gone, or are being deleted in the foreground.',
  },
  finalizers: [FOREGROUND, ORPHAN],
  rateFactor: { qps: 2, burst: 1 },
  flags: {
    'enable-garbage-collector': flag.boolean(
      true,
      "Run the garbage collector. It must match the API server's flag.",
    ),
    'concurrent-gc-syncs': flag.workers(20, 'objects'),
  },
  setup({ cache, flags, metrics }) {
    if (!flags['enable-garbage-collector']) return skip('--enable-garbage-collector is false');
    const verifier = new OwnerVerifier();
    const graph = new OwnerGraph(cache, (object) => {
      verifier.noteRemoval(object);
      collector.noteRemoval(object);
    });
    const collector: Collector = new Collector(graph, verifier);

    const failedSyncs = metrics.counter({
      name: 'garbagecollector_controller_resources_sync_error_total',
      help: 'Discoveries that failed, or after which some kind could not be listed.',
    });

    // It watches every kind, which only an owner that is being deleted is worth starting.
    const concern = {
      when: (object: KubeObject) => Boolean(dutyOf(object, true) ?? graph.keyOf(object)),
      keysOf: (object: KubeObject) =>
        dutyOf(object, graph.hasLivingOwners(object)) ? graph.keyOf(object) : undefined,
    };
    // Orphaning has workers of its own, so that a large cascade does not hold it up.
    const route: Queue = {
      add: (key, delayMs) => (collector.isOrphaning(key) ? orphan : collect).add(key, delayMs),
    };
    const loopFor = (name: string, orphans: boolean): Loop =>
      reconcileKeys()
        .named(name)
        .explains(concern)
        .workers(flags['concurrent-gc-syncs'])
        // A loop that has yet to start drops keys, and a plan starts one only when the other is done.
        .onStart(() => graph.feed(route))
        .withKey((key, context) =>
          collector.isOrphaning(key) === orphans ? collector.attend(key, context) : route.add(key),
        );
    const orphan = loopFor('garbage_collector_attempt_to_orphan', true);
    const collect = loopFor('garbage_collector_attempt_to_delete', false);

    const rediscover: Loop = onApiChanges(cache)
      .named('garbage_collector_graph_changes')
      .withKey(async (key, { client, clock, signal }) => {
        // A key of its own, so that a plan sees every kind, and a slow list delays no discovery.
        if (key === LISTS) {
          const stores = [...graph.stores.all.values()];
          await Promise.all(stores.map((open) => open.settled(signal)));
          if (stores.some(({ store }) => !store.synced)) failedSyncs.inc();
          return undefined;
        }
        const discovery = await discover(client).catch((error: unknown) => {
          failedSyncs.inc();
          throw error;
        });
        if (graph.learn(discovery)) for (const each of collector.unresolved) collect.add(each);
        collector.start(clock.monotonic());
        rediscover.add(LISTS);
        return requeueAfter(REDISCOVERY_MS);
      });
    return [rediscover, collect, orphan];
  },
});
