import type { Index, Store } from '../cache/store.js';
import { stillCurrent } from '../changes/premises.js';
import { ignoring } from '../client/errors.js';
import { isUnserved } from '../client/served-versions.js';
import { type Kind, resourceName, type Whole } from '../kinds/kind.js';
import { tryEach } from '../support/concurrency.js';
import { controllerOf, isDeleting, type KubeObject, keyOf, splitKey } from '../values/object.js';
import { stringifyJson } from '../values/stringify.js';
import {
  type Applied,
  appliedFor,
  belongsTo,
  type Child,
  DECLARED_BY,
  declaringKey,
  digest,
  shows,
} from './child.js';
import type { Context } from './context.js';
import type { StoreTrigger, Surroundings } from './loop.js';
import { ReconcileError } from './outcome.js';
import { whyUnready } from './readiness.js';
import { waitsFor } from './waits.js';

const AT_ONCE = 8;

type Declared = readonly (Child | false | undefined)[];

/** Gives the children that an owner should have. Entries that are `false` or `undefined` are none. */
export type Declare<T> = (owner: T, context: Context) => Declared | Promise<Declared>;

export interface Declaration<T> {
  readonly kinds: readonly Kind[];
  /** Those of the kinds that the cluster may lack. */
  readonly ifServed: readonly Kind[];
  readonly declare: Declare<T>;
}

/** What `.children` adds to the context of a reconcile. */
export interface HasChildren {
  /** The owner's declared children of this kind, as they are after this reconcile's apply. */
  readonly children: <C extends KubeObject>(kind: Kind<C>) => Whole<C>[];
}

interface Watched {
  readonly kind: Kind;
  readonly mayBeAbsent: boolean;
  readonly store: Store<KubeObject>;
  readonly byOwner: Index<KubeObject>;
}

/** Applies, watches and prunes the objects that the owners of one loop declare. */
export class Children<T extends KubeObject> {
  readonly triggers: StoreTrigger[] = [];
  readonly #watched = new Map<string, Watched>();
  /** By UID, a digest of what was last applied with what came of it, for a child that the server reshapes. */
  readonly #reshaped = new Map<string, string>();

  constructor(
    private readonly owners: Store<T>,
    private readonly declarations: readonly Declaration<T>[],
    private readonly surroundings: Surroundings,
  ) {
    const { cache, declarer } = surroundings;
    const keyFor = (object: KubeObject): string | undefined => declaringKey(object, owners.kind);
    const labelSelector = { matchLabels: { [DECLARED_BY]: declarer } };
    for (const { kinds, ifServed } of declarations) {
      for (const kind of kinds.filter((each) => !this.#watched.has(resourceName(each)))) {
        const mayBeAbsent = ifServed.includes(kind);
        const store = cache.of(kind, { labelSelector, ifServed: mayBeAbsent });
        this.#watched.set(resourceName(kind), {
          kind,
          mayBeAbsent,
          store,
          byOwner: store.index(keyFor),
        });
        this.triggers.push({
          store,
          onChange: (before, after, queue) => {
            if (before && !after) this.#reshaped.delete(before.metadata.uid);
            for (const key of [before, after].flatMap((each) => (each && keyFor(each)) ?? []))
              queue.add(key);
          },
        });
      }
    }
  }

  /** What `context.children` gives. `applied` are newer than the stores. */
  viewOf(owner: T, applied: ReadonlyMap<string, KubeObject | undefined>): HasChildren['children'] {
    return <C extends KubeObject>(kind: Kind<C>) => {
      const cached = this.#watching(kind).byOwner.get(keyOf(owner));
      const known = new Map<string, KubeObject | undefined>([
        ...cached.map((each) => [idOf(kind, each), each] as const),
        ...applied,
      ]);
      return [...known].flatMap(([id, each]) =>
        each && id === idOf(kind, each) && belongsTo(each, this.owners.kind, owner)
          ? [each as Whole<C>]
          : [],
      );
    };
  }

  /** Each child fails alone, and nothing is pruned until all that is declared exists. */
  async converge(
    owner: T,
    context: Context,
    applied: Map<string, KubeObject | undefined>,
  ): Promise<void> {
    const wanted = await this.#wantedBy(owner, context);
    await tryEach([...wanted], AT_ONCE, async ([id, { kind, body }]) => {
      const stored = await this.#apply(owner, kind, body, context).catch(
        ignoring((error) => this.#watching(kind).mayBeAbsent && isUnserved(error)),
      );
      applied.set(id, stored);
      if (!stored) return;
      const lack = whyUnready(kind, stored);
      if (lack)
        waitsFor(context, {
          reason: 'ChildNotReady',
          message: `${kind.kind} ${keyOf(stored)} ${lack}`,
          objects: [stored],
        });
    });
    const provided = stillCurrent(this.owners.kind, owner);
    const client = context.client.because({
      reason: 'NoLongerDeclared',
      objects: [owner],
      provided,
    });
    const surplus = this.#declaredBy(keyOf(owner)).filter(
      ([kind, each]) => !wanted.has(idOf(kind, each)) && belongsTo(each, this.owners.kind, owner),
    );
    await tryEach(surplus, AT_ONCE, async ([kind, each]) => {
      await client.delete(kind, each, { propagationPolicy: 'Background' });
      applied.set(idOf(kind, each), undefined);
    });
  }

  /** Removes the children of an owner that is gone, where the garbage collector cannot know of them. */
  async abandon(key: string, context: Context): Promise<void> {
    const { kind: ownerKind } = this.owners;
    const name = splitKey(key);
    const distant = this.#declaredBy(key).filter(
      ([, each]) =>
        ownerKind.namespaced && each.metadata.namespace !== name.namespace && !controllerOf(each),
    );
    // An owner that has only left the store's selection keeps them.
    if (distant.length === 0 || (await context.client.get(ownerKind, name))) return;
    const client = context.client.because('OwnerGone', { kind: ownerKind.kind, ...name });
    await tryEach(distant, AT_ONCE, ([kind, each]) =>
      client.delete(kind, each, { propagationPolicy: 'Background', ifUnchanged: true }),
    );
  }

  async #wantedBy(owner: T, context: Context): Promise<Map<string, { kind: Kind; body: Applied }>> {
    const { declarer, namespaces } = this.surroundings;
    const wanted = new Map<string, { kind: Kind; body: Applied }>();
    for (const { declare } of this.declarations) {
      for (const declared of await declare(owner, context)) {
        // Only a kind that is not served has a store that is not synced.
        if (!declared || !this.#watching(declared.kind).store.synced) continue;
        const { kind } = declared;
        const body = appliedFor(declared, this.owners.kind, owner, declarer);
        const { namespace } = body.metadata;
        const subject = `${kind.kind} ${keyOf(body.metadata)}`;
        if (wanted.has(idOf(kind, body))) throw new TypeError(`${subject} is declared twice`);
        if (namespace && namespaces && !namespaces.includes(namespace))
          throw new ReconcileError(
            'NamespaceNotWatched',
            `${subject} is in a namespace that this operator does not watch`,
          );
        wanted.set(idOf(kind, body), { kind, body });
      }
    }
    return wanted;
  }

  async #apply(owner: T, kind: Kind, body: Applied, { client }: Context): Promise<KubeObject> {
    const current =
      this.#watching(kind).store.get(body.metadata) ?? (await client.get(kind, body.metadata));
    if (current && !belongsTo(current, this.owners.kind, owner))
      throw new ReconcileError(
        'NameTaken',
        `${kind.kind} ${keyOf(current)} exists, and is not a child of this ${owner.kind}; delete or rename one of them`,
      );
    if (
      current &&
      (isDeleting(current) ||
        shows(current, body) ||
        this.#reshaped.get(current.metadata.uid) === pairOf(body, current))
    )
      return current;
    const stored = await client
      .because(current ? 'ChildOutdated' : 'ChildMissing', owner)
      .apply(
        kind,
        { ...body, metadata: { ...body.metadata, uid: current?.metadata.uid } },
        { fieldManager: this.surroundings.declarer, force: true },
      );
    if (!shows(stored, body)) this.#reshaped.set(stored.metadata.uid, pairOf(body, stored));
    return stored;
  }

  #declaredBy(key: string): (readonly [Kind, KubeObject])[] {
    return [...this.#watched.values()].flatMap(({ kind, byOwner }) =>
      byOwner.get(key).flatMap((each) => (isDeleting(each) ? [] : [[kind, each] as const])),
    );
  }

  #watching(kind: Kind): Watched {
    const watched = this.#watched.get(resourceName(kind));
    if (!watched) throw new TypeError(`add ${kind.kind} to the kinds that .children() is given`);
    return watched;
  }
}

function idOf(kind: Kind, { metadata }: Pick<Applied, 'metadata'>): string {
  return `${resourceName(kind)} ${keyOf(metadata)}`;
}

function pairOf(body: Applied, { metadata, ...stored }: KubeObject): string {
  const { labels, annotations, ownerReferences } = metadata;
  return digest(
    stringifyJson([body, labels, annotations, ownerReferences, { ...stored, status: undefined }]),
  );
}
