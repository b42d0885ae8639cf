import {
  type Cache,
  defineKind,
  type Discovery,
  type KeyLoopBuilder,
  type KubeObject,
  type OptionalStore,
  reconcileKeys,
  resourceName,
  type ServedKind,
} from '@outtree/controller-framework';
import { CustomResourceDefinition } from '@outtree/controller-framework/kinds';

export const REDISCOVERY_MS = 30_000;
/** Discovery shows a new API a moment after the object that registers it. */
const DISCOVERY_LAG_MS = 500;
/** The one key of a loop from `onApiChanges`. */
export const DISCOVERY = 'discovery';

export const APIService = defineKind({
  apiVersion: 'apiregistration.k8s.io/v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
});

/** Begins a loop that runs at the start, and when an API comes, goes or changes its state. */
export function onApiChanges(cache: Cache): KeyLoopBuilder {
  return reconcileKeys(DISCOVERY)
    .backoff({ initialMs: 250, maxMs: REDISCOVERY_MS })
    .watchesLater(DISCOVERY_LAG_MS, cache.metadataOf(CustomResourceDefinition), () => DISCOVERY)
    .watchesLater(DISCOVERY_LAG_MS, cache.metadataOf(APIService), () => DISCOVERY);
}

/** One version of each resource that has all these verbs. */
export function kindsWith({ kinds }: Discovery, ...verbs: string[]): ServedKind[] {
  return kinds.filter((kind) => kind.preferred && verbs.every((verb) => kind.verbs.includes(verb)));
}

/** Events are too many to follow, own nothing, and expire by themselves. */
export function isEvents({ group, plural }: ServedKind): boolean {
  return plural === 'events' && (group === '' || group === 'events.k8s.io');
}

type ResourceListener = (
  resource: string,
  before: KubeObject | undefined,
  after: KubeObject | undefined,
) => void;

/** The metadata of a set of kinds that changes as the program runs, by resource name. */
export class MetadataStores {
  readonly #open = new Map<
    string,
    OptionalStore<KubeObject> & { readonly unsubscribe: () => void }
  >();

  constructor(
    private readonly cache: Cache,
    private readonly listener: ResourceListener,
  ) {}

  get all(): ReadonlyMap<string, OptionalStore<KubeObject>> {
    return this.#open;
  }

  /**
   * Follows just these kinds from now on, and returns the resources that are new. The objects of
   * an API that is `unavailable` are not gone, so its stores stay as they last were.
   */
  follow(kinds: readonly ServedKind[], unavailable: readonly string[]): string[] {
    const wanted = new Map(kinds.map((kind) => [resourceName(kind), kind]));
    for (const [resource, open] of this.#open) {
      const { apiVersion } = open.store.kind;
      const next = wanted.get(resource);
      if (next ? next.apiVersion === apiVersion : unavailable.includes(apiVersion)) continue;
      open.unsubscribe();
      open.close();
      this.#open.delete(resource);
    }
    const added = [...wanted].filter(([resource]) => !this.#open.has(resource));
    for (const [resource, kind] of added) {
      const open = this.cache.openMetadata(kind);
      const unsubscribe = open.store.subscribe((before, after) =>
        this.listener(resource, before, after),
      );
      this.#open.set(resource, { ...open, unsubscribe });
    }
    return added.map(([resource]) => resource);
  }
}
