import type { Kind } from '../kinds/kind.js';
import type { KubeObject, ObjectName } from '../values/object.js';

/** What a write did, so that the writer can wait for its caches to show it. */
export type WriteOutcome =
  | {
      readonly type: 'stored';
      readonly kind: Kind;
      readonly object: KubeObject;
      /** For a create, a time before it was sent. */
      readonly createdAt?: number;
    }
  | { readonly type: 'deleted'; readonly kind: Kind; readonly object: KubeObject }
  /** The reply was lost, or did not hold the object. */
  | { readonly type: 'unknown'; readonly kind: Kind; readonly name: ObjectName };

/** One change, in the cluster or outside it, as a plan shows it. */
export interface Change {
  readonly action: 'create' | 'update' | 'delete';
  /** The type of what changes, such as `Node`. */
  readonly resource: string;
  readonly name: string;
  /** The affected fields as JSON data. */
  readonly before?: unknown;
  readonly after?: unknown;
}

/** What stands between a client and its writes. */
export interface WritePolicy {
  /** Runs just before each write leaves, and stops it by throwing. */
  readonly assertAllowed?: () => void;
  /** When set, writes are given to it and not sent. */
  readonly plan?: (change: Change) => void;
  /** Each write is started through this, which may refuse it, and sees when it has settled. */
  readonly register?: <T>(start: () => Promise<T>) => Promise<T>;
  readonly observe?: (outcome: WriteOutcome) => void;
}
