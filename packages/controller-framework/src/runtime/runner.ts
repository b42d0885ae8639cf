import { backoffDelay } from '../support/backoff.js';
import type { Cancel } from '../support/clock.js';
import { isHeld, messageOf } from '../support/errors.js';
import { whenAborted } from '../support/signals.js';
import { type KubeObject, keyOf } from '../values/object.js';
import { foldingBursts } from './burst-folding.js';
import { echoDelayMs, Echoes, mayBeEcho } from './echoes.js';
import { type Host, reconcileOnce } from './host.js';
import { queueInitialKeys } from './initial-keys.js';
import type { DefinedLoop, LoopSettings } from './loop.js';
import { ReconcileError, type Requeue } from './outcome.js';
import { type QueueMetrics, queueMetrics } from './queue-metrics.js';
import { type Queue, type Taken, WorkQueue } from './queue.js';
import { isRace } from './races.js';
import { WaitingKeys } from './waiting-keys.js';
import type { Wait } from './waits.js';

const STUCK_AFTER_TIMEOUT_MS = 60_000;
/** The cause of a hold may pass by itself. */
const RECHECK_HELD_MS = 60_000;

export interface Failure {
  readonly key: string;
  readonly failures: number;
  readonly error: string;
  /** Absent when only a change will run the key again. */
  readonly nextRetry?: string;
}

/** Runs one loop: takes keys from its queue, and decides when each runs again. */
export class Runner {
  readonly name: string;
  readonly waiting: WaitingKeys;
  readonly #loop: DefinedLoop;
  readonly #settings: LoopSettings;
  readonly #host: Host;
  readonly #queue: WorkQueue;
  readonly #metrics: QueueMetrics;
  /** When each reconcile that holds a worker began. */
  readonly #working = new Map<string, number>();
  /** Also those that have ended, and wait for the stores to show their writes. */
  readonly #unsettled = new Set<Promise<void>>();
  readonly #failing = new Map<string, Failure>();
  readonly #nextRuns = new Map<string, Cancel>();
  /** When each retry that has not come yet is due. */
  readonly #retriesDue = new Map<string, number>();
  /** For each key that is taken. */
  readonly #echoes = new Map<string, Echoes>();
  /** For a key that only its own writes have queued, how often in a row they have. */
  readonly #echoCounts = new Map<string, number>();
  /** The queue for all triggers but those of the loop's own objects. */
  readonly #folding: Queue;
  #dispatching = false;
  #stopped = false;

  constructor(loop: DefinedLoop, host: Host) {
    this.name = loop.settings.name ?? host.controller;
    this.waiting = new WaitingKeys(host.clock);
    this.#loop = loop;
    this.#settings = loop.settings;
    this.#host = host;
    this.#metrics = queueMetrics(host.metrics, this.name, () => ({
      depth: this.#queue.depth,
      runningMs: [...this.#working.values()].map((since) => host.clock.monotonic() - since),
    }));
    this.#queue = new WorkQueue(host.clock, () => {
      this.#metrics.adds.inc();
      this.#dispatchSoon();
    });
    this.#folding = loop.settings.foldsBursts
      ? foldingBursts(this.#queue, host.clock)
      : this.#queue;
  }

  get failures(): Failure[] {
    return [...this.#failing.values()];
  }

  /** Each key that is being reconciled, with the seconds since that began. */
  get running(): { key: string; seconds: number }[] {
    const now = this.#host.clock.monotonic();
    return [...this.#working].map(([key, since]) => ({
      key,
      seconds: Math.round(now - since) / 1000,
    }));
  }

  /** A key whose reconcile goes on long after its signal was aborted. */
  get stuckKey(): string | undefined {
    const limit = this.#host.clock.monotonic() - this.#settings.timeoutMs - STUCK_AFTER_TIMEOUT_MS;
    return [...this.#working].find(([, since]) => since < limit)?.[0];
  }

  /**
   * Begins with `firstKeys`. Starts no reconcile once `stopping` aborts, and resolves when the
   * running ones have settled.
   */
  async run(stopping: AbortSignal, firstKeys: readonly string[] = []): Promise<void> {
    const queue = (this.#loop.queue = this.#queue);
    const { triggers, starters, primary } = this.#settings;
    const subscriptions = triggers.map(({ store, onChange }) =>
      store.subscribe((before, after) =>
        onChange(before, after, store === primary ? this.#queueFor(before, after) : this.#folding),
      ),
    );
    const backlog: Queue = {
      add: (key, delayMs = 0) => (delayMs > 0 ? queue.add(key, delayMs) : queue.addToBacklog(key)),
    };
    try {
      for (const starter of starters) starter(queue, stopping);
      for (const key of firstKeys) backlog.add(key);
      await queueInitialKeys(this.#settings, backlog, this.#host.log, stopping);
      await Promise.all([whenAborted(stopping), this.#resync(stopping)]);
    } finally {
      this.#stopped = true;
      queue.close();
      for (const cancel of [...subscriptions, ...this.#nextRuns.values()]) cancel();
    }
    await Promise.all(this.#unsettled);
  }

  /** Keeps back a trigger that may come from the running reconcile's own write. */
  #queueFor(before: KubeObject | undefined, after: KubeObject | undefined): Queue {
    const own = after && keyOf(after);
    const echoes = own === undefined ? undefined : this.#echoes.get(own);
    if (!echoes || !before || !after || !mayBeEcho(before, after)) return this.#queue;
    return {
      add: (key, delayMs = 0) =>
        key === own && delayMs <= 0
          ? echoes.noteTrigger(before, after)
          : this.#queue.add(key, delayMs),
    };
  }

  async #resync(stopping: AbortSignal): Promise<void> {
    const { resyncMs, primary } = this.#settings;
    while (resyncMs !== undefined && !stopping.aborted) {
      await this.#host.clock.sleep(resyncMs, stopping).catch(() => undefined);
      // A failing key keeps to its back-off.
      for (const key of primary?.keys() ?? [])
        if (!this.#failing.get(key)?.nextRetry) this.#queue.addToBacklog(key);
    }
  }

  // Waiting a turn merges the triggers of one burst, and lets timers and sockets have theirs.
  #dispatchSoon(): void {
    if (this.#dispatching) return;
    this.#dispatching = true;
    setImmediate(() => this.#dispatch());
  }

  #dispatch(): void {
    const trusted = this.#host.untilTrusted();
    if (trusted && !this.#stopped) return void trusted.then(() => this.#dispatch());
    this.#dispatching = false;
    while (this.#working.size < this.#settings.workers) {
      const taken = this.#queue.take();
      if (!taken) break;
      const run = this.#process(taken).then(() => void this.#unsettled.delete(run));
      this.#unsettled.add(run);
    }
  }

  async #process({ key, waitedMs }: Taken): Promise<void> {
    const { clock, log, untilShown } = this.#host;
    const startedAt = clock.monotonic();
    const failures = this.#failing.get(key)?.failures ?? 0;
    const unseenWrites: Promise<unknown>[] = [];
    const waits: Wait[] = [];
    const [echoes, echoCount] = [new Echoes(), this.#echoCounts.get(key) ?? 0];
    /** Absent after a failure. */
    let requeue: Requeue | undefined;
    if (this.#host.pacesEchoes) this.#echoes.set(key, echoes);
    this.#echoCounts.delete(key);
    this.#working.set(key, startedAt);
    this.#metrics.waited.observe(waitedMs / 1000);
    this.#nextRuns.get(key)?.();
    this.#nextRuns.delete(key);
    try {
      const outcome = await reconcileOnce(this.#loop, this.#host, {
        key,
        failures,
        onWait: (wait) => waits.push(wait),
        observe(write) {
          echoes.noteWrite(write);
          const shown = untilShown(write);
          if (shown) unseenWrites.push(shown);
        },
      });
      this.#forgive(key);
      requeue = outcome ?? { afterMs: Infinity };
      this.#runAgain(key, requeue.afterMs);
      log.verbose(4, 'Reconciled', { key });
    } catch (error) {
      this.#fail(key, error, failures + 1);
    }
    this.waiting.set(key, waits);
    this.#working.delete(key);
    this.#metrics.worked.observe((clock.monotonic() - startedAt) / 1000);
    this.#dispatchSoon();

    // Read-your-writes: the key stays taken, though its worker is free for other keys.
    for (const shown of unseenWrites) await shown;
    this.#echoes.delete(key);
    const { stir } = echoes;
    // A key's own write must not cut its back-off short.
    const isSpent = !requeue || (stir === 'quiet' && this.#settings.managesStatus);
    if (stir === 'foreign') this.#queue.add(key);
    else if (stir && !isSpent) this.#followEcho(key, echoCount + 1, requeue?.afterMs ?? Infinity);
    this.#queue.done(key);
    this.#dispatchSoon();
  }

  /** A reconcile that writes something new each time slows down to the pace that it asked for. */
  #followEcho(key: string, count: number, askedMs: number): void {
    const delayMs = echoDelayMs(count, Math.min(askedMs, this.#settings.backoff.maxMs));
    const add = (): void => {
      this.#echoCounts.set(key, count);
      this.#folding.add(key);
    };
    if (delayMs > 0) this.#runAgain(key, delayMs, add);
    else add();
  }

  #fail(key: string, error: unknown, failures: number): void {
    const { clock, log, client } = this.#host;
    if (client.signal.aborted) return;
    if (isHeld(error)) {
      this.#forgive(key);
      return this.#runAgain(key, RECHECK_HELD_MS);
    }
    const known = error instanceof ReconcileError ? error : undefined;
    // A run that a change brought forward does not put off the retry that was due.
    const dueInMs = Math.max((this.#retriesDue.get(key) ?? Infinity) - clock.monotonic(), 0);
    const backoffMs = Math.min(backoffDelay(this.#settings.backoff, failures), dueInMs);
    const delayMs = known?.terminal ? undefined : (known?.retryAfterMs ?? backoffMs);
    const nextRetry =
      delayMs === undefined ? undefined : new Date(clock.now() + delayMs).toISOString();
    this.#failing.set(key, { key, failures, error: messageOf(error), nextRetry });
    this.#metrics.retries.inc();
    this.#retriesDue.set(key, clock.monotonic() + (delayMs ?? Infinity));
    this.#runAgain(key, delayMs ?? Infinity, () => {
      this.#retriesDue.delete(key);
      this.#queue.add(key);
    });
    if (isRace(error) && failures < 10)
      log.verbose(4, 'Lost a race; retrying', { key, err: error });
    else log.error(error, 'Reconcile failed', { key }, { nextRetry });
  }

  #forgive(key: string): void {
    this.#failing.delete(key);
    this.#retriesDue.delete(key);
  }

  #runAgain(key: string, delayMs: number, add = (): void => this.#queue.add(key)): void {
    if (this.#stopped || delayMs === Infinity) return;
    this.#nextRuns.get(key)?.();
    this.#nextRuns.set(key, this.#host.clock.after(delayMs, add));
  }
}
