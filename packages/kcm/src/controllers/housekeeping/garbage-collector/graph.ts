import {
  type Cache,
  type Discovery,
  groupOf,
  isEqual,
  type Kind,
  type KubeObject,
  keyOf,
  type OwnerReference,
  type Queue,
} from '@outtree/controller-framework';
import { isEvents, kindsWith, MetadataStores } from '../served-kinds.js';
import { awaitsDependents, idOf, orphansDependents, ownerId, stateOf } from './decide.js';

/** A new object is often seen just before its owner. */
const OWNER_LAG_MS = 500;

/** An object of any kind. Its key is `resource key`. */
export interface Item {
  readonly key: string;
  readonly kind: Kind;
  readonly object: KubeObject;
}

function byOwner({ metadata }: KubeObject): string[] | undefined {
  return metadata.ownerReferences?.map(ownerId);
}

/** Each is filed for an owner in its own namespace, and for one in none. */
function byBlockedOwner({ metadata }: KubeObject): string[] | undefined {
  return metadata.ownerReferences
    ?.filter(({ blockOwnerDeletion }) => blockOwnerDeletion)
    .map(ownerId)
    .flatMap((name) => [name, keyOf({ namespace: metadata.namespace, name })]);
}

function blockedEntry(owner: KubeObject): string {
  return keyOf({ namespace: owner.metadata.namespace, name: idOf(owner) });
}

/** Upstream knows an owner's kind by these two. Taking any other would delete what it leaves. */
function spellingsOf({ kind }: Kind): string[] {
  return [kind, kind.toLowerCase()];
}

/** Who owns whom, across every kind. It only finds candidates: a live read decides. */
export class OwnerGraph {
  readonly stores: MetadataStores;
  #queue: Queue | undefined;
  #served = new Map<string, Kind>();
  #resources = new Map<string, string>();

  constructor(cache: Cache, onRemoved: (object: KubeObject) => void) {
    this.stores = new MetadataStores(cache, (resource, before, after) => {
      if (before && !after) onRemoved(before);
      this.#onChange(resource, before, after);
    });
  }

  /** From now on, queues each object that may need something done. */
  feed(queue: Queue): void {
    this.#queue = queue;
    this.#review([...this.stores.all.keys()]);
  }

  /** Returns whether the kinds that are served have changed. */
  learn(discovery: Discovery): boolean {
    const previous = [...this.#served.keys()];
    this.#served = new Map(
      discovery.kinds.flatMap((kind) =>
        spellingsOf(kind).map((name) => [`${kind.apiVersion} ${name}`, kind]),
      ),
    );
    const followed = kindsWith(discovery, 'delete', 'list', 'watch').filter(
      (kind) => !isEvents(kind),
    );
    const added = this.stores.follow(followed, discovery.unavailable);
    this.#resources = new Map(
      [...this.stores.all].flatMap(([resource, { store }]) =>
        spellingsOf(store.kind).map((name) => [`${store.kind.group} ${name}`, resource]),
      ),
    );
    this.#review(added);
    return !isEqual(previous, [...this.#served.keys()]);
  }

  item(key: string): Item | undefined {
    const space = key.indexOf(' ');
    const store = this.stores.all.get(key.slice(0, space))?.store;
    const object = store?.get(key.slice(space + 1));
    return store && object && { key, kind: store.kind, object };
  }

  /** Absent unless the reference's very version is served. */
  kindOf({ apiVersion, kind }: OwnerReference): Kind | undefined {
    return this.#served.get(`${apiVersion} ${kind}`);
  }

  /** The cached object of the name that a reference gives, which may be a namesake of the owner. */
  ownerOf(dependent: KubeObject, { apiVersion, kind, name }: OwnerReference): Item | undefined {
    // Stryker disable next-line StringLiteral: any text that names no resource finds nothing
    const resource = this.#resources.get(`${groupOf(apiVersion)} ${kind}`) ?? '';
    const namespace = this.stores.all.get(resource)?.store.kind.namespaced
      ? dependent.metadata.namespace
      : undefined;
    return this.item(`${resource} ${keyOf({ namespace, name })}`);
  }

  showsAlive(dependent: KubeObject, reference: OwnerReference): boolean {
    return stateOf(reference, this.ownerOf(dependent, reference)?.object) === 'alive';
  }

  hasLivingOwners(object: KubeObject): boolean {
    return (object.metadata.ownerReferences ?? []).every((each) => this.showsAlive(object, each));
  }

  /** Whether a dependent holds back its deletion. This is asked each time that one goes. */
  isBlocked(owner: KubeObject): boolean {
    return [...this.stores.all.values()].some(
      ({ store }) => store.index(byBlockedOwner).count(blockedEntry(owner)) > 0,
    );
  }

  blockersOf(owner: KubeObject): KubeObject[] {
    return [...this.stores.all.values()].flatMap(({ store }) =>
      store.index(byBlockedOwner).get(blockedEntry(owner)),
    );
  }

  /** Absent until its kind is followed. */
  keyOf(object: KubeObject): string | undefined {
    const resource = this.#resources.get(`${groupOf(object.apiVersion)} ${object.kind}`);
    return resource && `${resource} ${keyOf(object)}`;
  }

  /** Those that name its UID, also from a namespace where they cannot be its own. */
  dependentsOf(owner: KubeObject): Item[] {
    const found: Item[] = [];
    for (const [resource, { store }] of this.stores.all) {
      for (const object of store.index(byOwner).get(idOf(owner)))
        found.push({ key: `${resource} ${keyOf(object)}`, kind: store.kind, object });
    }
    return found;
  }

  /** A store that others had filled tells of no object, so each is looked at here. */
  #review(resources: readonly string[]): void {
    for (const [resource, { store }] of this.stores.all) {
      if (resources.includes(resource))
        for (const object of store.list()) this.#onChange(resource, undefined, object);
    }
  }

  #onChange(resource: string, before: KubeObject | undefined, after: KubeObject | undefined): void {
    const queue = this.#queue;
    if (!queue) return;
    const relinked =
      !before ||
      !after ||
      !isEqual(before.metadata.ownerReferences, after.metadata.ownerReferences);
    if (after && (orphansDependents(after) || awaitsDependents(after)))
      queue.add(`${resource} ${keyOf(after)}`);
    else if (after && relinked && !this.hasLivingOwners(after))
      queue.add(`${resource} ${keyOf(after)}`, OWNER_LAG_MS);

    const leaving = after
      ? awaitsDependents(after) && !(before && awaitsDependents(before)) && after
      : before;
    if (leaving) for (const { key } of this.dependentsOf(leaving)) queue.add(key);
    for (const reference of (relinked && before?.metadata.ownerReferences) || []) {
      const owner = before && this.ownerOf(before, reference);
      if (owner && awaitsDependents(owner.object)) queue.add(owner.key, OWNER_LAG_MS / 10);
    }
  }
}
