import type { Store } from '../cache/store.js';
import type { Kind } from '../kinds/kind.js';
import type { Backoff } from '../support/backoff.js';
import type { KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import type { Outcome } from './outcome.js';
import type { Queue } from './queue.js';

export type Reconciler<Subject> = (
  subject: Subject,
  context: Context,
) => Outcome | Promise<Outcome>;

export interface StoreTrigger {
  readonly store: Store<KubeObject>;
  readonly onChange: (
    before: KubeObject | undefined,
    after: KubeObject | undefined,
    queue: Queue,
  ) => void;
}

/** Runs once as the loop starts. `signal` aborts when it stops. */
export type Starter = (queue: Queue, signal: AbortSignal) => void;

/** Tells `explain` which of a loop's keys decide about an object. */
export interface Concern<T extends KubeObject = KubeObject> {
  /** Without one it is about every kind, and gets only an object's metadata. */
  readonly kind?: Kind<T>;
  /** Is asked before any of the controller's watches start, so that it can spare them. */
  when?(object: T): boolean;
  /** Is asked with the stores synced. Without it, the key is the object's own. */
  keysOf?(object: T): string | readonly string[] | undefined;
}

export interface LoopSettings {
  readonly name?: string;
  /** Its keys are the loop's keys. */
  readonly primary?: Store<KubeObject>;
  readonly triggers: readonly StoreTrigger[];
  readonly starters: readonly Starter[];
  readonly concerns?: readonly Concern[];
  /** The one that it adds and removes. */
  readonly finalizer?: string;
  readonly workers: number;
  readonly backoff: Backoff;
  readonly timeoutMs: number;
  readonly resyncMs?: number;
  readonly foldsBursts?: boolean;
  /** Whether a key matters even when no object has it. */
  readonly actsOnAbsence: boolean;
  readonly reconcile: Reconciler<string>;
}

/** A queue of keys and what to do for each. A controller's `setup` returns one or several. */
export interface Loop extends Queue {
  /** Does nothing until the loop runs, when it begins with all its keys anyway. */
  add(key: string, delayMs?: number): void;
}

export class DefinedLoop implements Loop {
  queue: Queue | undefined;

  constructor(readonly settings: LoopSettings) {}

  add(key: string, delayMs?: number): void {
    this.queue?.add(key, delayMs);
  }
}
