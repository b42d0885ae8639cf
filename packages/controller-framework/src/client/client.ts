import type { Draft, Kind, Partly, Whole, WrittenAs } from '../kinds/kind.js';
import type { KindNamed, Target } from '../kinds/named.js';
import { contains, isEquivalent } from '../values/compare.js';
import type { MergePatch } from '../values/merge-patch.js';
import { controllerOf, type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import { createOnce } from './create.js';
import { isGone } from './errors.js';
import { Reader } from './reader.js';
import { type ClientSettings, sendCollectionDelete, sendWrite } from './writer.js';
import {
  type Change,
  changeOf,
  type Premise,
  type Proposal,
  RECONCILE,
  type Why,
  type Write,
} from './writes.js';

const STATUS_CHANGED: Why = { reason: 'StatusChanged' };

/** Where a patch goes, and on what condition. */
export interface PatchOptions {
  readonly subresource?: string;
  /** Fail with a conflict if the object has changed since `target` was read. */
  readonly ifUnchanged?: boolean;
}

/**
 * Who applies, and to what. Use one `fieldManager` for each set of fields that you send together.
 */
export interface ApplyOptions {
  /** The name under which the server records who owns the fields. */
  readonly fieldManager: string;
  /** Take over fields that another manager holds. */
  readonly force?: boolean;
  readonly subresource?: string;
}

/** How to delete. What is not given is the API server's default for the kind. */
export interface DeleteOptions {
  readonly propagationPolicy?: 'Background' | 'Foreground' | 'Orphan';
  readonly gracePeriodSeconds?: number;
  /**
   * Makes the writes that must come first, and that would do harm if the delete were then held.
   * If it resolves to the target as it left it, `ifUnchanged` counts from there.
   */
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- lets it end without `return`
  readonly prepare?: () => Promise<KubeObject | void>;
  /** Fail with a conflict if the object has changed since `target` was read. */
  readonly ifUnchanged?: boolean;
}

/**
 * Live reads and all writes, as plain JSON. A client is bound to a signal, and one that a
 * reconcile is given also to its key: that key does not run again until the caches show its writes.
 */
export class Client extends Reader {
  readonly #settings: ClientSettings;

  constructor(settings: ClientSettings) {
    super(settings);
    this.#settings = settings;
  }

  /** The same client, cancelled by another signal. */
  withSignal(signal: AbortSignal): Client {
    return this.#with({ signal });
  }

  /** The same client, whose changes have this reason in the log, a metric and a plan. */
  because(why: Why | string, ...objects: NonNullable<Why['objects']>): Client {
    return this.#with({ why: typeof why === 'string' ? { reason: why, objects } : why });
  }

  /** The same client, whose changes rest on this premise whatever their reasons. */
  provided(premise: Premise | undefined): Client {
    return this.#with({ premise });
  }

  /** What `because` was given. */
  get why(): Why | undefined {
    return this.#settings.why;
  }

  /**
   * Makes one object, even if the reply is lost and the request has to be repeated. It needs a
   * `name` or a `generateName`, and fails as `isAlreadyExists` if another has the name.
   */
  create<T extends KubeObject, W = T>(
    kind: Kind<T> & WrittenAs<W>,
    draft: NoInfer<Draft<W>>,
  ): Promise<Whole<T>> {
    return createOnce(this.#settings, this.served(kind), draft, (write) =>
      this.#write(write),
    ) as Promise<Whole<T>>;
  }

  /**
   * Replaces the object, and fails with a conflict if it has changed since it was read. Fields that
   * the type does not know are sent back as they came. A status needs `updateStatus`.
   */
  update<T extends KubeObject, Name extends string = string>(
    kind: Kind<T> & KindNamed<Name>,
    object: NoInfer<Whole<T> & Target<Name>>,
    subresource?: string,
  ): Promise<Whole<T>> {
    return this.#write(
      { method: 'PUT', kind, name: object.metadata, subresource, body: object },
      object,
    );
  }

  /** Like `update` on the status subresource, but sends nothing if the status is the same. */
  async updateStatus<
    T extends KubeObject & { readonly status?: unknown },
    Name extends string = string,
  >(
    kind: Kind<T> & KindNamed<Name>,
    object: NoInfer<Whole<T> & Target<Name>>,
    status: NoInfer<T['status']>,
  ): Promise<Whole<T>> {
    return isEquivalent(object.status, status)
      ? object
      : this.update(kind, { ...object, status }, 'status');
  }

  /**
   * Sends a merge patch that carries the target's UID, so that it cannot hit a namesake. `null`
   * removes a field, and a list is replaced whole, so give `ifUnchanged` when you edit one.
   */
  patch<T extends KubeObject, Name extends string = string>(
    kind: Kind<T> & KindNamed<Name>,
    target: NoInfer<Target<Name>>,
    patch: NoInfer<MergePatch<T>>,
    options?: PatchOptions,
  ): Promise<Whole<T>> {
    return this.#patch('application/merge-patch+json', kind, target, patch as object, options);
  }

  /** Like `patch`, but lists such as conditions are merged by key. Only for built-in kinds. */
  strategicPatch<T extends KubeObject, Name extends string = string>(
    kind: Kind<T> & KindNamed<Name>,
    target: NoInfer<Target<Name>>,
    patch: object,
    options?: PatchOptions,
  ): Promise<Whole<T>> {
    return this.#patch('application/strategic-merge-patch+json', kind, target, patch, options);
  }

  /**
   * Server-side apply. The draft holds just the fields that this manager means to own, and one that
   * it alone sent before and now leaves out is removed. It names no UID, and creates an absent
   * object.
   */
  apply<T extends KubeObject>(
    kind: Kind<T>,
    draft: NoInfer<Draft<T> | Partly<Draft<T>>> & { readonly metadata: ObjectName },
    { subresource, ...query }: ApplyOptions,
  ): Promise<Whole<T>> {
    const body = {
      ...(draft as object),
      apiVersion: this.served(kind).apiVersion,
      kind: kind.kind,
    };
    const contentType = 'application/apply-patch+yaml';
    return this.#write({
      method: 'PATCH',
      kind,
      name: draft.metadata,
      subresource,
      query,
      contentType,
      body,
    });
  }

  /**
   * Creates `wanted` if `current` is absent, and patches `current` if it lacks anything in
   * `wanted`. A `wanted` that has a controlling owner never takes over another's object.
   * @deprecated It never removes a field, and patches for ever a value that the server rewrites.
   * Declare the object with a loop's `.children`, or use `apply`.
   */
  async createOrPatch<T extends KubeObject>(
    kind: Kind<T>,
    current: NoInfer<Whole<T>> | undefined,
    wanted: NoInfer<Draft<T>>,
  ): Promise<Whole<T>> {
    if (!current) return this.create(kind, wanted);
    const owner = controllerOf(wanted);
    if (owner && owner.uid !== controllerOf(current)?.uid) {
      throw new Error(
        `${kind.kind} ${keyOf(current)} exists, and ${owner.kind} ${owner.name} does not own it`,
      );
    }
    const patch = { ...wanted, metadata: { ...wanted.metadata, ownerReferences: undefined } };
    return contains(current, patch)
      ? current
      : this.patch(kind, current, patch as MergePatch<T>, { ifUnchanged: true });
  }

  /**
   * Deletes this very object, by UID. Resolves to false if it was already gone. True means that the
   * deletion has begun: finalizers and a grace period can keep the object for longer.
   */
  async delete<Name extends string = string>(
    kind: Kind & KindNamed<Name>,
    target: NoInfer<Target<Name>>,
    options: DeleteOptions = {},
  ): Promise<boolean> {
    const { ifUnchanged, prepare, ...sent } = options;
    const body = {
      apiVersion: 'v1',
      kind: 'DeleteOptions',
      ...sent,
      preconditions: preconditions(target, ifUnchanged),
    };
    let isPrepared = !prepare;
    const runPreparation = async (): Promise<void> => {
      body.preconditions = preconditions((await prepare?.()) ?? target, ifUnchanged);
      isPrepared = true;
    };
    const write = { method: 'DELETE', kind, name: target.metadata, body } as const;
    return this.#write(write, target, prepare && runPreparation).then(
      () => true,
      (error: unknown) => {
        // What a preparation does not find may be another object.
        if (isPrepared && isGone(error)) return false;
        throw error;
      },
    );
  }

  /** Deletes all of a kind in a namespace. It names no UID, and no key waits for it to show. */
  async deleteCollection(kind: Kind, namespace: string): Promise<void> {
    if (!kind.namespaced) throw new TypeError(`${kind.kind} is in no namespace`);
    await this.change({ action: 'delete', resource: kind.kind, name: `${namespace}/*` }, () =>
      sendCollectionDelete(this.#settings, this.served(kind), namespace),
    );
  }

  /** Writes a subresource that has a type of its own: POST an `eviction`, or PUT a `scale`. */
  writeSubresource(
    method: 'POST' | 'PUT',
    kind: Kind,
    name: ObjectName,
    subresource: string,
    body: object,
  ): Promise<unknown> {
    return this.#write({ method, kind, name, subresource, body });
  }

  /**
   * Makes a change outside the cluster by calling `perform`, behind the same gate as a write.
   * Under `plan` it lists the change in place of that, and resolves to `undefined`.
   */
  change<T>(change: Change, perform: () => Promise<T>): Promise<T | undefined> {
    return this.#propose({ change, send: perform });
  }

  #patch<T>(
    contentType: string,
    kind: Kind,
    target: KubeObject,
    patch: { metadata?: object },
    { subresource, ifUnchanged }: PatchOptions = {},
  ): Promise<T> {
    const body = {
      ...patch,
      metadata: { ...patch.metadata, ...preconditions(target, ifUnchanged) },
    };
    return this.#write(
      { method: 'PATCH', kind, name: target.metadata, subresource, contentType, body },
      target,
    );
  }

  #write<T>(asked: Write, target?: KubeObject, prepare?: () => Promise<void>): Promise<T> {
    const write = { ...asked, kind: this.served(asked.kind) };
    const send = (): Promise<unknown> => sendWrite(this.#settings, write, target);
    return this.#propose({ change: changeOf(write), write, target, prepare, send }) as Promise<T>;
  }

  #propose<T>(parts: Omit<Proposal<T>, 'why' | 'live'>): Promise<T | undefined> {
    const { gate, premise } = this.#settings;
    const given = this.why ?? (parts.write?.subresource === 'status' ? STATUS_CHANGED : RECONCILE);
    const why = premise && !given.provided ? { ...given, provided: premise } : given;
    if (gate) return gate.pass({ ...parts, why, live: this });
    return parts.prepare ? parts.prepare().then(parts.send) : parts.send();
  }

  #with(changed: Partial<ClientSettings>): Client {
    return new (this.constructor as typeof Client)({ ...this.#settings, ...changed });
  }
}

/** An empty UID says that the object's API gives none, as an aggregated one may. */
function preconditions(
  { kind, metadata }: KubeObject,
  ifUnchanged = false,
): { uid?: string; resourceVersion?: string } {
  const { uid, resourceVersion } = metadata;
  if (typeof uid !== 'string')
    throw new TypeError(`${kind} ${keyOf(metadata)} has no UID: read it before changing it`);
  return { uid: uid || undefined, resourceVersion: (ifUnchanged && resourceVersion) || undefined };
}
