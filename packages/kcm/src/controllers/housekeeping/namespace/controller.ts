import {
  type Controller,
  defineController,
  flag,
  getOrCreate,
  ignoring,
  isDeleting,
  isNotFound,
  keyOf,
  reconcile,
  remainingWait,
  requeueAfter,
} from '@outtree/controller-framework';
import { Namespace } from '@outtree/controller-framework/kinds';
import { APIService } from '../served-kinds.js';
import { deletionConditions, isClear } from './conditions.js';
import { endingOf, mayEmpty, recheckDelayMs } from './decide.js';
import { emptyNamespace } from './empty.js';

/** Every API server must have stopped admitting new objects before the last look. */
const ADMISSION_LAG_MS = 5000;

export const namespaceDeletion: Controller = defineController({
  name: 'namespace-controller',
  aliases: ['namespace'],
  summary: 'Empties a namespace that is being deleted, and then lets it go.',
  serviceAccount: 'namespace-controller',
  removals: {
    NamespaceDeleted: 'An object in a namespace that is being deleted.',
  },
  rateFactor: { qps: 20, burst: 100 },
  flags: {
    'concurrent-namespace-syncs': flag.workers(10, 'namespaces'),
    'namespace-sync-period': flag.duration(
      '5m0s',
      'How often every namespace is looked at, beside each time that it changes.',
    ),
  },
  setup({ cache, flags, gates }) {
    const isOrdered = gates.enabled('OrderedNamespaceDeletion');
    const namespaces = cache.metadataOf(Namespace);
    const leaving = namespaces.index((namespace) => (isDeleting(namespace) ? 'yes' : undefined));
    /** By our own clock, since the API server's may differ. */
    const firstSeen = new Map<string, number>();
    namespaces.subscribe((before, after) => {
      if (before && !after) firstSeen.delete(before.metadata.uid);
    });

    return reconcile(namespaces)
      .named('namespace')
      .workers(flags['concurrent-namespace-syncs'])
      .backoff({ initialMs: 5, maxMs: 60_000 })
      .resyncEvery(flags['namespace-sync-period'])
      .when(() => false)
      .watches(cache.metadataOf(APIService), () => leaving.get('yes').map(keyOf))
      .with(async (cached, context) => {
        const { client, clock } = context;
        if (!isDeleting(cached)) return undefined;
        const { name, uid } = cached.metadata;
        const now = clock.monotonic();
        const since = getOrCreate(firstSeen, uid, () => now);
        const lagMs = remainingWait(context, since, ADMISSION_LAG_MS);
        if (lagMs > 0) return requeueAfter(lagMs);

        const namespace = await client.get(Namespace, { name });
        if (!mayEmpty(namespace, uid)) return undefined;
        const obstacles = await emptyNamespace(context, namespace, isOrdered);
        const { reports, finalizers } = endingOf(namespace, obstacles);
        const conditions = deletionConditions(namespace.status.conditions, obstacles, clock.now());
        const reported = reports
          ? await client.updateStatus(Namespace, namespace, { ...namespace.status, conditions })
          : namespace;
        if (finalizers) {
          await client
            .because('NamespaceEmptied')
            .update(Namespace, { ...reported, spec: { ...reported.spec, finalizers } }, 'finalize')
            .catch(ignoring(isNotFound));
        }
        return isClear(obstacles)
          ? undefined
          : requeueAfter(recheckDelayMs(now - since - ADMISSION_LAG_MS));
      });
  },
});
