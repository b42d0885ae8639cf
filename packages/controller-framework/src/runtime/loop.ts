import type { Cache } from '../cache/cache.js';
import type { Store } from '../cache/store.js';
import type { Kind } from '../kinds/kind.js';
import type { Backoff } from '../support/backoff.js';
import type { KubeObject } from '../values/object.js';
import type { Context } from './context.js';
import type { Outcome } from './outcome.js';
import type { Queue } from './queue.js';

export type Reconciler<Subject, C = Context> = (
  subject: Subject,
  context: C,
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
  /** Those that it adds and removes. */
  readonly finalizers?: readonly string[];
  /** The kinds that it applies and prunes. */
  readonly childKinds?: readonly Kind[];
  /** It writes its object's status by itself, and has nothing to do when a watch shows that. */
  readonly managesStatus?: boolean;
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

/** What a loop's children need of its controller. */
export interface Surroundings {
  readonly cache: Cache;
  /** Tells this loop from every other in the cluster. It is the value of a label. */
  readonly declarer: string;
  /** Absent if all are watched. */
  readonly namespaces?: readonly string[];
}

export class DefinedLoop implements Loop {
  queue: Queue | undefined;
  /** Its builder was told something more after it had made this loop. */
  missesCall = false;

  constructor(
    public settings: LoopSettings,
    /** Gives the settings that need the controller's cache. */
    private readonly complete?: (surroundings: Surroundings) => Partial<LoopSettings>,
  ) {}

  attach(surroundings: Surroundings): void {
    this.settings = { ...this.settings, ...this.complete?.(surroundings) };
  }

  add(key: string, delayMs?: number): void {
    this.queue?.add(key, delayMs);
  }
}
