import type { Kind } from '../kinds/kind.js';
import type { ObjectReference } from '../kinds/parts.js';
import { type KubeObject, keyOf, type ObjectName } from '../values/object.js';
import type { Reader } from './reader.js';
import type { ApiRequest } from './requester.js';

export interface Write extends Pick<ApiRequest, 'method' | 'query' | 'body' | 'contentType'> {
  readonly kind: Kind;
  readonly name: ObjectName;
  readonly subresource?: string;
  /** For a create whose name was made up from this. */
  readonly generateName?: string;
}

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

/** One change, in the cluster or outside it. */
export interface Change {
  readonly action: 'create' | 'update' | 'delete';
  /** The type of what changes, such as `Node`. */
  readonly resource: string;
  readonly name: string;
  /** The affected fields as JSON data. */
  readonly before?: unknown;
  readonly after?: unknown;
  /** Whether it counts against `--removal-limits`. Unless this is given, only a delete does. */
  readonly removes?: boolean;
}

export function changeOf({ method, kind, name, subresource }: Write): Change {
  const action = method === 'POST' ? 'create' : method === 'DELETE' ? 'delete' : 'update';
  return action === 'create' && subresource
    ? {
        action,
        resource: `${kind.kind}/${subresource}`,
        name: keyOf(name),
        removes: subresource === 'eviction',
      }
    : { action, resource: kind.kind, name: keyOf(name) };
}

/** A live read of what must still be true for a change. */
export type Premise = (live: Reader) => Promise<boolean>;

/** Why changes are made. */
export interface Why {
  /** In UpperCamelCase, and one of a fixed few, since it labels a metric. */
  readonly reason: string;
  /** The objects behind it, such as an owner that is gone. */
  readonly objects?: readonly (KubeObject | ObjectReference)[];
  /**
   * Is asked once in a reconcile, before the first change that has it. If it is false or fails,
   * the reconcile makes no more changes and raises no more events, and its key runs again.
   */
  readonly provided?: Premise;
  /** Makes each change reject, and shows it, until an operator releases it. */
  readonly hold?: Hold;
}

/** The reason of a change that was given none. */
export const RECONCILE: Why = { reason: 'Reconcile' };

/** A doubt about a change, which keeps it from being made until an operator releases it. */
export interface Hold {
  /** What makes the change doubtful, as a clause. */
  readonly cause: string;
  /** One command releases all keys that are held for this reason, and not just this key. */
  readonly together?: boolean;
}

/** A change on its way to the gate. */
export interface Proposal<T> {
  readonly change: Change;
  readonly why: Why;
  /** The proposer's, for the premise. */
  readonly live: Reader;
  /** For a change to one object of the cluster. */
  readonly write?: Write;
  /** That object, if it exists. */
  readonly target?: KubeObject;
  /** Runs once the change is admitted, just before it is sent or listed. */
  readonly prepare?: () => Promise<void>;
  readonly send: () => Promise<T>;
}

export interface Gateway {
  /** Resolves to `undefined` if a change that is no `write` was only listed. */
  pass<T>(proposal: Proposal<T>): Promise<T | undefined>;
}

/** What stands between a client and its writes. */
export interface WritePolicy {
  /** Runs just before each attempt of a write leaves, and stops it by throwing. */
  readonly assertAllowed?: () => void;
  /** Absent only for the Lease and in tests. */
  readonly gate?: Gateway;
  readonly why?: Why;
  /** For each change whose `why` has none of its own. */
  readonly premise?: Premise;
  readonly observe?: (outcome: WriteOutcome) => void;
}
