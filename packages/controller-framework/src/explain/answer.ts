import type { Change } from '../client/writes.js';
import type { ObjectReference } from '../kinds/parts.js';
import { type KubeObject, keyOf } from '../values/object.js';

export interface Question {
  /** As typed. Without it, the question is what is stuck. */
  readonly target?: { readonly kind: string; readonly name: string };
  readonly namespace?: string;
  readonly deleting: boolean;
  readonly stuckForMs: number;
  /** For each list, reconcile and explainer. */
  readonly timeoutMs: number;
}

export interface Named {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** A change without its content, which may be secret. */
export interface Intent extends Pick<Change, 'action' | 'resource' | 'name'> {
  readonly controller: string;
  readonly reason?: string;
  /** Why the API server did not confirm that it would accept it. */
  readonly estimate?: string;
}

export interface Remark {
  readonly reason: string;
  readonly message: string;
  readonly seconds?: number;
}

export interface Cause extends Remark {
  readonly object: Named;
  readonly remedy?: string;
  readonly risk?: string;
}

export interface FollowedWait extends Omit<Cause, 'object'> {
  /** Absent if an explainer found it. */
  readonly controller?: string;
  readonly objects: readonly Link[];
  /** How many more objects it has. */
  readonly leftOut?: number;
}

/** One object of a chain. It has only its name and `unexamined` if it was not looked into. */
export interface Link extends Named {
  readonly unexamined?: 'named' | 'repeated' | 'absent' | 'unreadable';
  readonly controllers?: readonly string[];
  readonly facts?: readonly string[];
  readonly changes?: readonly Intent[];
  /** The Warning events that the reconciles would raise. */
  readonly warnings?: readonly Remark[];
  /** Its latest stored Warning events, each with its age. */
  readonly events?: readonly Remark[];
  readonly waits?: readonly FollowedWait[];
  /** How many more waits it has. */
  readonly leftOut?: number;
}

export interface Explanation {
  readonly object: Link;
  readonly causes: readonly Cause[];
  /** Whether a manager holds the Lease, if there are changes for it to make. */
  readonly manager?: string;
}

export interface StuckList {
  readonly stuckForSeconds: number;
  readonly stuck: readonly (Named & Remark & { readonly cause: Cause })[];
}

export interface Cascade {
  readonly object: Named;
  readonly deleted: readonly (Named & {
    /** The owner, namespace or definition that it goes with. */
    readonly with: Named;
    readonly finalizers?: readonly string[];
  })[];
  readonly kept: readonly (Named & { readonly because: string })[];
}

export type Answer = (Explanation | StuckList | Cascade) & {
  /** What could not be read, so that the answer may be incomplete. */
  readonly gaps: readonly string[];
};

export function named(object: KubeObject | ObjectReference): Named {
  const { namespace, name = '' } = 'metadata' in object ? object.metadata : object;
  return { kind: object.kind ?? '', namespace, name };
}

/** `Kind namespace/name`. */
export function titleOf(object: KubeObject | ObjectReference): string {
  return `${object.kind ?? ''} ${keyOf(named(object))}`;
}

export function secondsSince(time: number | undefined, now: number): number | undefined {
  return time !== undefined && time <= now ? Math.floor((now - time) / 1000) : undefined;
}
