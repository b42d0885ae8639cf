import type { Selection } from '../client/paths.js';
import type { Kind, Projection, Whole } from '../kinds/kind.js';
import type { KubeObject } from '../values/object.js';
import type { Store } from './store.js';

/** A store that is opened while the controller runs, for a kind that may be broken or go away. */
export interface OptionalStore<T extends KubeObject> {
  /** Empty, with `synced` false, for as long as the kind cannot be listed. */
  readonly store: Store<T>;
  /** Resolves once the store is filled, or its kind turns out to be failing. */
  settled(signal: AbortSignal): Promise<void>;
  /** Like `settled`, but the store must also show all that was stored before this call. */
  catchUp(signal: AbortSignal): Promise<void>;
  close(): void;
}

export interface Wanted extends Selection {
  /** The loops start also while the kind is not served. The store's `synced` is false until it is. */
  readonly ifServed?: boolean;
}

export interface ProjectedSelection<T, P> extends Wanted {
  /**
   * Picks the fields to keep beside the type and the metadata. An object on which it throws is set
   * aside. Those who pass the same function share one store.
   */
  readonly project: (object: T) => P;
}

/**
 * Where a controller asks, in `setup`, for what it reads. Controllers share one watch for each
 * kind and selection. None of a controller's loops starts before its stores are synced.
 */
export interface Cache {
  of<T extends KubeObject, P extends object>(
    kind: Kind<T>,
    selection: ProjectedSelection<T, P>,
  ): Store<Projection<T, P>>;
  of<T extends KubeObject>(kind: Kind<T>, selection?: Wanted): Store<Whole<T>>;
  /** If nobody needs more of this kind, the server sends only the metadata. */
  metadataOf<T extends KubeObject>(
    kind: Kind<T>,
    selection?: Wanted,
  ): Store<Pick<T, keyof KubeObject>>;
  /** Like `metadataOf`, but at any time. Nothing waits for it, and its failure is no ill health. */
  openMetadata(kind: Kind): OptionalStore<KubeObject>;
}
