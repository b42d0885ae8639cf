import {
  type Context,
  isDeleting,
  type KubeObject,
  mapConcurrently,
  type Outcome,
  requeueAfter,
  waitsFor,
} from '@outtree/controller-framework';
import { RecentMap } from '@outtree/controller-framework/component';
import {
  dutyOf,
  FOREGROUND,
  judge,
  mayOwn,
  ORPHAN,
  type OwnerState,
  waitForListsMs,
} from './decide.js';
import type { Item, OwnerGraph } from './graph.js';
import type { OwnerVerifier } from './owners.js';
import { foregroundWait } from './waits.js';
import { asTarget, disown, onLatest, release, relink } from './writes.js';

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
  #startedAt: number | undefined;

  constructor(
    private readonly graph: OwnerGraph,
    private readonly verifier: OwnerVerifier,
  ) {}

  /** Called at each discovery. The kinds of the first are waited for from then. */
  start(now: number): void {
    this.#startedAt ??= now;
  }

  /** An owner that a restore of etcd brought back has orphaned nothing. */
  noteRemoval(object: KubeObject): void {
    if (!isDeleting(object)) this.#orphaning.delete(object.metadata.uid);
  }

  /** Whether the object is an owner that must orphan its dependents. */
  isOrphaning(key: string): boolean {
    const object = this.graph.item(key)?.object;
    return object !== undefined && dutyOf(object, true) === 'orphan-dependents';
  }

  async attend(key: string, context: Context): Promise<Outcome> {
    this.unresolved.delete(key);
    const item = this.graph.item(key);
    if (!item) return undefined;
    const duty = dutyOf(item.object, this.graph.hasLivingOwners(item.object));
    if (!duty) return undefined;
    if (duty === 'verify-owners')
      return onLatest(item, context, (object) => this.#collect({ ...item, object }, context));

    if (duty === 'await-dependents' && this.graph.isBlocked(item.object)) {
      waitsFor(context, foregroundWait(item.object, this.graph.blockersOf(item.object)));
      return undefined;
    }
    const allListed = [...this.graph.stores.all.values()].every(({ store }) => store.synced);
    const waitMs = waitForListsMs(context.clock.monotonic() - (this.#startedAt ?? 0));
    if (!allListed && waitMs) return requeueAfter(waitMs);
    if (duty === 'orphan-dependents') await this.#orphanDependents(item, context);
    else await release(item, FOREGROUND, context);
    return undefined;
  }

  async #collect(item: Item, context: Context): Promise<Outcome> {
    const { key, kind, object } = item;
    if (isDeleting(object)) return undefined;
    const references = object.metadata.ownerReferences ?? [];
    const binding = references.filter(({ uid }) => !this.#orphaning.get(uid));
    if (binding.length < references.length) {
      await relink(item, binding, context.client.because('Orphaned'));
      return undefined;
    }

    const states: OwnerState[] = [];
    let survives = false;
    for (const reference of references) {
      // Once one owner is known to live, the cache may vouch for the others.
      const state: OwnerState | undefined =
        survives && this.graph.showsAlive(object, reference)
          ? 'alive'
          : await this.verifier.verify(this.graph, object, reference, context);
      if (!state) {
        context.log.verbose(2, 'Keeping an object whose owner cannot be looked up', {
          owner: `${reference.apiVersion} ${reference.kind}`,
        });
        this.unresolved.add(key);
        return undefined;
      }
      states.push(state);
      survives ||= state === 'alive';
    }
    const { ownerReferences, deletion } = judge(
      object,
      states,
      states.includes('waiting') ? this.#ownDependents(object).map((each) => each.object) : [],
    );
    const gone = references
      .filter((_, position) => states[position] !== 'alive')
      .map((owner) => ({
        ...owner,
        namespace:
          this.graph.kindOf(owner)?.namespaced === false ? undefined : object.metadata.namespace,
      }));
    const { client } = context;
    const why = { reason: 'OwnerGone', objects: gone };
    const prepare = ownerReferences && (() => relink(item, ownerReferences, client.because(why)));
    if (!deletion) {
      await prepare?.();
      return requeueAfter(RECHECK_MS);
    }
    // The version in the request stands for a live read: an object adopted meanwhile is spared.
    await client.because(why).delete(kind, asTarget(object), {
      propagationPolicy: deletion,
      ifUnchanged: true,
      prepare,
    });
    return undefined;
  }

  async #orphanDependents(item: Item, context: Context): Promise<void> {
    const { object } = item;
    await mapConcurrently(this.#ownDependents(object), DEPENDENTS_AT_ONCE, (dependent) =>
      disown(dependent, object, context),
    );
    if (object.metadata.uid) this.#orphaning.set(object.metadata.uid, true);
    await release(item, ORPHAN, context);
  }

  #ownDependents(owner: KubeObject): Item[] {
    return this.graph.dependentsOf(owner).filter(({ object }) => mayOwn(owner, object));
  }
}
