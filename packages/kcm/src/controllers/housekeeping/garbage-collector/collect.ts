import {
  type Context,
  ignoring,
  isNotFound,
  type KubeObject,
  mapConcurrently,
  type Outcome,
  type OwnerReference,
  RecentMap,
  removeFinalizer,
  requeueAfter,
} from '@outtree/controller-framework';
import {
  blocksOwner,
  dutyOf,
  FOREGROUND,
  judge,
  mayOwn,
  ORPHAN,
  type OwnerState,
} from './decide.js';
import type { Item, OwnerGraph } from './graph.js';
import type { OwnerVerifier } from './owners.js';

const DEPENDENTS_AT_ONCE = 16;
/** For an owner that lives but is in no store, so that its deletion would go unseen. */
const RECHECK_MS = 60_000;
const REMEMBERED_OWNERS = 10_000;

/** Does what one object needs: as an owner that is being deleted, or as a dependent. */
export class Collector {
  /** The keys that wait for a kind of owner to be served. */
  readonly unresolved = new Set<string>();
  /** The UIDs of owners that orphaned their dependents, of which the cache may yet show more. */
  readonly #orphaning = new RecentMap<string, true>(REMEMBERED_OWNERS);

  constructor(
    private readonly graph: OwnerGraph,
    private readonly verifier: OwnerVerifier,
  ) {}

  async attend(key: string, context: Context): Promise<Outcome> {
    this.unresolved.delete(key);
    const item = this.graph.item(key);
    if (!item) return undefined;
    const duty = dutyOf(item.object, this.graph.hasLivingOwners(item.object));
    if (duty === 'orphan-dependents') return this.#orphanDependents(item, context);
    if (duty === 'await-dependents') return this.#releaseIfUnblocked(item, context);
    return duty && this.#collect(item, context);
  }

  async #collect(item: Item, context: Context): Promise<Outcome> {
    const { key, kind, object } = item;
    const references = object.metadata.ownerReferences ?? [];
    const binding = references.filter(({ uid }) => !this.#orphaning.get(uid));
    if (binding.length < references.length) {
      await relink(item, binding, context);
      return undefined;
    }

    const states: OwnerState[] = [];
    for (const reference of references) {
      const state = await this.verifier.verify(this.graph, object, reference, context);
      if (!state) {
        context.log.verbose(2, 'Keeping an object whose owner cannot be looked up', {
          owner: `${reference.apiVersion} ${reference.kind}`,
        });
        this.unresolved.add(key);
        return undefined;
      }
      states.push(state);
    }
    const { ownerReferences, deletion } = judge(
      object,
      states,
      states.includes('waiting') ? this.#ownDependents(object).map((each) => each.object) : [],
    );
    const current = ownerReferences ? await relink(item, ownerReferences, context) : object;
    // The version in the request stands for a live read: an object adopted meanwhile is spared.
    if (current && deletion)
      await context.client.delete(kind, current, {
        propagationPolicy: deletion,
        ifUnchanged: true,
      });
    return deletion ? undefined : requeueAfter(RECHECK_MS);
  }

  async #orphanDependents({ kind, object }: Item, context: Context): Promise<void> {
    await this.#untilAllKindsSettled(context);
    await mapConcurrently(this.#ownDependents(object), DEPENDENTS_AT_ONCE, (dependent) =>
      relink(
        dependent,
        dependent.object.metadata.ownerReferences?.filter(
          ({ uid }) => uid !== object.metadata.uid,
        ) ?? [],
        context,
      ),
    );
    this.#orphaning.set(object.metadata.uid, true);
    await removeFinalizer(context.client, kind, object, ORPHAN);
  }

  async #releaseIfUnblocked({ kind, object }: Item, context: Context): Promise<void> {
    await this.#untilAllKindsSettled(context);
    const blocked = this.#ownDependents(object).some((dependent) =>
      blocksOwner(dependent.object, object.metadata.uid),
    );
    if (!blocked) await removeFinalizer(context.client, kind, object, FOREGROUND);
  }

  async #untilAllKindsSettled({ signal }: Context): Promise<void> {
    await Promise.all([...this.graph.stores.all.values()].map((place) => place.settled(signal)));
  }

  #ownDependents(owner: KubeObject): Item[] {
    return this.graph.dependentsOf(owner).filter(({ object }) => mayOwn(owner, object));
  }
}

function relink(
  { kind, object }: Item,
  ownerReferences: readonly OwnerReference[],
  { client }: Context,
): Promise<KubeObject | undefined> {
  return client
    .patch(kind, object, { metadata: { ownerReferences } }, { ifUnchanged: true })
    .catch(ignoring(isNotFound));
}
