import type { Cache, OptionalStore, Wanted } from '../cache/cache.js';
import { IndexedStore } from '../cache/indexed-store.js';
import type { Kind } from '../kinds/kind.js';
import { Event } from '../kinds/core.js';
import { attachLoops } from '../manager/attach-loops.js';
import type { Descriptor, Setup } from '../manager/controller.js';
import { allow, type Right } from '../manager/right.js';
import type { FlagSet } from '../flags/flag.js';
import type { LoopSettings } from '../runtime/loop.js';
import type { KubeObject } from '../values/object.js';

export const READS = ['get', 'list', 'watch'];

/** Runs a `setup` on stores that stay empty, and gives what its stores and loops will ask for. */
export async function rightsOfController<Shared>(
  descriptor: Descriptor<FlagSet, Shared>,
  setup: Omit<Setup, 'cache'>,
  shared: Shared,
): Promise<Right[]> {
  const reads: Right[] = [];
  const namespaces = new Map<unknown, string | undefined>();
  const open = (kind: Kind, { namespace, fieldSelector }: Wanted = {}): never => {
    const store = new IndexedStore(kind, setup.log);
    reads.push(allow(READS, kind, { namespace, name: fieldSelector?.['metadata.name'] }));
    namespaces.set(store, namespace);
    // The overloads of `Cache` give the store its type.
    return store as never;
  };
  const openMetadata = (kind: Kind): OptionalStore<KubeObject> => ({
    store: open(kind, { namespace: EVERYWHERE }),
    settled: () => Promise.resolve(),
    catchUp: () => Promise.resolve(),
    close: () => undefined,
  });
  const cache: Cache = { of: open, metadataOf: open, openMetadata };
  const result = await descriptor.setup({ ...setup, cache }, shared);
  if ('skipped' in result) return [];
  const loops = attachLoops(result, cache, '', descriptor.name);
  const { rights: declared = [] } = descriptor;
  const creates = declared.some(({ verbs }) => verbs.includes('create'));
  return [
    ...reads,
    ...declared,
    ...loops.flatMap(({ settings }) =>
      rightsOfLoop(settings, namespaces.get(settings.primary), creates),
    ),
  ];
}

/** As a right's namespace: the whole cluster, also if the operator watches only some namespaces. */
export const EVERYWHERE = '*';

function rightsOfLoop(
  { primary, finalizers = [], childKinds = [], managesStatus }: LoopSettings,
  namespace: string | undefined,
  creates: boolean,
): Right[] {
  const events = (where?: string): Right => allow(['create', 'patch'], Event, { namespace: where });
  if (!primary) return [events()];
  const { kind } = primary;
  return [
    // Those about an object in no namespace go to `default`.
    events(kind.namespaced ? namespace : 'default'),
    ...childKinds.map((child) => allow(['create', 'patch', 'delete'], child)),
    finalizers.length > 0 && allow('patch', kind, { namespace }),
    managesStatus && allow('patch', kind, { namespace, subresource: 'status' }),
    // OwnerReferencesPermissionEnforcement asks this of whoever names it as a blocking owner.
    (childKinds.length > 0 || creates) &&
      allow('update', kind, { namespace, subresource: 'finalizers' }),
  ].filter((right) => typeof right === 'object');
}
