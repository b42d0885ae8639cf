import type { Frame } from '../client/codec.js';
import { ignoring, TransportError } from '../client/errors.js';
import { PAGE_SIZE, received } from '../client/listing.js';
import type { Selection } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import { isUnserved } from '../client/served-versions.js';
import { watchEach } from '../client/watching.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { backoffDelay, jitter } from '../support/backoff.js';
import type { Clock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import { Latch } from '../support/latch.js';
import type { Logger } from '../support/logger.js';
import type { Pauses } from '../support/pauses.js';
import { sharedAbortController, withChildAbort } from '../support/signals.js';
import { Trouble } from '../support/trouble.js';
import { keyOf } from '../values/object.js';
import { AwaitedWrites, type KnownWrite } from './awaited-writes.js';
import { CatchUps } from './catch-ups.js';
import { Lister } from './lister.js';
import { Mirror } from './mirror.js';
import { EndedEarly, isOutdated, isRefusal, moreUrgent, type Need, needAfter } from './recovery.js';
import { Survey } from './survey.js';
import { UnwatchedPauses } from './unwatched-pauses.js';
import { isAtLeast } from './versions.js';

const RETRY = { initialMs: 200, maxMs: 10_000 };
/** A quiet watch sends nothing, so the server's ending it on time is its sign of life. */
const WATCH_SECONDS = 120;
const SHORT_WATCH_SECONDS = 1;
const SILENCE_AFTER_WRITE_MS = 30_000;
/** Listing this many costs little more than asking whether there is anything new. */
const FEW_OBJECTS = 100;
/** After this many, the readers go on with what they have, as upstream's do from the start. */
const REFUSED_LISTS = 4;

/** Ends the current request so that the loop can take its next step. It is no failure. */
class Interruption extends Error {}

/** Keeps a mirror current: lists, then watches, and recovers from every failure by itself. */
export class Watch {
  readonly mirror: Mirror;
  /** How often its stores have come into doubt. */
  doubts = 0;
  /** A kind that is not served is then waited for, and is no failure. */
  mayBeUnserved = false;
  readonly #declared: Kind;
  readonly #selection: Selection;
  readonly #requester: Requester;
  readonly #lister: Lister;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #writes: AwaitedWrites;
  readonly #catchUps = new CatchUps();
  readonly #unserved = new Latch();
  readonly #trouble: Trouble;
  readonly #pauses: Pauses;
  readonly #unwatchedPauses: UnwatchedPauses;
  readonly #stopped = sharedAbortController();
  #step: AbortController | undefined;
  #need: Need = 'list';
  #heardAt = 0;
  #refusals = 0;
  #brokeLast = false;

  constructor(requester: Requester, kind: Kind, selection: Selection, mayStream = false) {
    const { clock, log } = requester.connection.instruments;
    this.#declared = kind;
    this.#selection = selection;
    this.#requester = requester;
    this.#lister = new Lister(requester, mayStream);
    this.#pauses = requester.connection.pauses;
    this.#clock = clock;
    this.#unwatchedPauses = new UnwatchedPauses(this.#pauses, clock);
    this.#log = log.with({ resource: resourceName(kind) });
    this.#trouble = new Trouble(clock);
    this.mirror = new Mirror(kind, this.#log, clock);
    this.#writes = new AwaitedWrites(this.mirror, selection);
  }

  /** In the version that is served. */
  get kind(): Kind {
    return this.#requester.connection.versions.of(this.#declared);
  }

  get isUnserved(): boolean {
    return this.#unserved.isSet;
  }

  /** Set from a failure until the server is next heard from. */
  get lastError(): string | undefined {
    return this.#trouble.cause;
  }

  get failingMs(): number {
    return this.isUnserved ? 0 : this.#trouble.lastedMs;
  }

  /** Why its stores cannot be relied on, if they cannot. */
  get problem(): string | undefined {
    if (this.isUnserved) return undefined;
    return this.mirror.filled ? this.#trouble.lasting : (this.lastError ?? 'it is being listed');
  }

  /** How long the oldest write has waited to be seen. */
  get lagMs(): number {
    return Math.max(this.#clock.monotonic() - this.#writes.oldest, 0);
  }

  async run(): Promise<void> {
    const { signal } = this.#stopped;
    for (let failures = 0; !signal.aborted;) {
      const startedAt = this.#clock.monotonic();
      const failed = await this.#attempt((step) => this.#takeStep(step));
      // A list that works does not reset the count: the watch could fail again at once.
      if (this.#heardAt > startedAt) failures = 0;
      if (!failed) continue;
      const delayMs = jitter(backoffDelay(RETRY, ++failures), 0.5);
      const retryAt = this.#clock.monotonic() + delayMs;
      // Readers that go on without the list need stores that move.
      if (this.#need === 'distrust' && this.#refusals >= REFUSED_LISTS && this.mirror.filled)
        await this.#attempt((step) => this.#watch(step, Math.ceil(delayMs / 1000)));
      await this.#attempt((step) =>
        this.#clock.sleep(Math.max(retryAt - this.#clock.monotonic(), 0), step),
      );
    }
  }

  stop(): void {
    this.#stopped.abort(new Interruption());
    this.#writes.onList(Infinity, true);
    this.mirror.wake();
    this.#catchUps.onList(Infinity);
  }

  untilShown(write: KnownWrite): Promise<void> | undefined {
    const { createdAt = -Infinity, object } = write;
    // An object that was made after the stores last moved cannot be older than they are.
    if (
      createdAt <= this.mirror.movedAt ||
      isAtLeast(object.metadata.resourceVersion, this.mirror.version)
    )
      return this.#writes.until(write, this.#clock.monotonic());
    this.#fail(new Error("etcd is behind the API server's cache; restart the API server"));
    return this.mirror.untilMoved();
  }

  untilUnserved(): Promise<void> {
    return this.#unserved.untilSet();
  }

  /** Resolves once the list that is under way, or else the next, is in the stores. */
  untilListed(): Promise<void> {
    return this.#catchUps.until({ since: -Infinity });
  }

  /** Resolves once the stores cannot be from before a restore, or is `undefined` if that is now. */
  untilTrusted(): Promise<void> | undefined {
    if (this.#need !== 'distrust' || this.#refusals >= REFUSED_LISTS) return undefined;
    return this.#catchUps.until({ since: -Infinity, isHold: true });
  }

  distrust(): void {
    this.#interrupt('distrust');
  }

  /** Resolves once a list that began after this call is in the stores. */
  relist(): Promise<void> {
    const listed = this.#catchUps.until({ since: this.#clock.monotonic() });
    this.#interrupt('list');
    return listed;
  }

  /** Resolves once the stores show all that was stored before this call. */
  async catchUp(): Promise<void> {
    const isWorthAsking = (this.mirror.filled?.size ?? 0) > FEW_OBJECTS && !this.#mustList;
    if (!(isWorthAsking && (await this.#catchUpByEvents().catch(() => false)))) await this.relist();
  }

  /** Called each second. Lists again if a write has been met with silence. */
  checkProgress(): void {
    if (this.#unwatchedPauses.check()) this.distrust();
    const silentMs = Math.min(this.lagMs, this.#clock.monotonic() - this.#heardAt);
    if (silentMs < SILENCE_AFTER_WRITE_MS || this.#mustList) return;
    this.#fail(new Error('the watch does not show our own writes'));
    this.#interrupt('list');
  }

  get #survey(): Survey {
    return new Survey(this.#requester, this.kind, this.#selection);
  }

  get #mustList(): boolean {
    return this.#need === 'list' || this.#need === 'distrust';
  }

  #require(need: Need): void {
    if (need === 'distrust' && this.#need !== need) this.doubts++;
    this.#need = moreUrgent(this.#need, need);
  }

  #interrupt(need: Need): void {
    this.#require(need);
    this.#step?.abort(new Interruption());
  }

  /** Resolves to whether the step failed. */
  async #attempt(step: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    const startedAt = this.#clock.monotonic();
    try {
      await withChildAbort(this.#stopped.signal, (child) => step((this.#step = child).signal));
    } catch (error) {
      if (this.#stopped.signal.aborted || this.#step?.signal.aborted) return false;
      if (this.mayBeUnserved && isUnserved(error)) return this.#missed(error);
      if (isRefusal(error)) this.#unserved.clear();
      if (!isOutdated(error)) this.#fail(error);
      const wasPaused = this.#pauses.anySince(startedAt);
      const isLasting = this.#trouble.lasting !== undefined;
      this.#require(needAfter(error, { brokeBefore: this.#brokeLast, wasPaused, isLasting }));
      this.#brokeLast = error instanceof TransportError;
      this.#refusals = this.#mustList && isRefusal(error) ? this.#refusals + 1 : 0;
      if (this.#refusals >= REFUSED_LISTS) this.#catchUps.onRefusals();
      return true;
    }
    return false;
  }

  /** After a watch, another version may be served. After a list none is, and the readers wait. */
  #missed(error: unknown): true {
    if (this.#mustList) {
      this.#trouble.note(messageOf(error));
      this.#unserved.set();
    }
    this.#refusals = 0;
    this.#require('distrust');
    return true;
  }

  #fail(error: unknown): void {
    this.#trouble.note(messageOf(error));
    // An outage fails every watch alike, and one line says that.
    const { log } = this.#requester.connection.instruments;
    log.error(error, 'Cannot watch; retrying', {}, { resource: resourceName(this.kind) });
  }

  #takeStep(signal: AbortSignal): Promise<void> {
    if (this.#mustList) return this.#list(signal);
    if (this.#need === 'check') return this.#check(signal);
    const brief = this.lastError !== undefined || this.#catchUps.isAwaited;
    return this.#watch(
      signal,
      brief ? SHORT_WATCH_SECONDS : Math.round(jitter(WATCH_SECONDS, 0.5)),
    );
  }

  async #list(signal: AbortSignal): Promise<void> {
    const startedAt = this.#clock.monotonic();
    const { mirror } = this;
    const previous = mirror.version;
    await this.#requester.connection.versions.find(this.#declared, (kind) =>
      mirror.replace((staging) => {
        const request = { kind, selection: this.#selection, extent: mirror.extent, signal };
        return this.#lister.list(request, staging, mirror.version);
      }, this.#need === 'distrust'),
    );
    if (this.isUnserved) this.#trouble.end();
    this.#unserved.clear();
    if (!signal.aborted) this.#need = 'nothing';
    [this.#brokeLast, this.#refusals] = [false, 0];
    this.#log.verbose(4, 'Listed', { objects: mirror.filled?.size });
    this.#writes.onList(startedAt, !isAtLeast(mirror.version, previous));
    this.#catchUps.onList(startedAt);
  }

  async #check(signal: AbortSignal): Promise<void> {
    const stored = await this.#survey.stored(signal).catch(ignoring(isRefusal));
    signal.throwIfAborted();
    if (!stored || isAtLeast(stored.version, this.mirror.version)) this.#need = 'nothing';
    else this.#require('distrust');
  }

  async #watch(signal: AbortSignal, timeoutSeconds: number): Promise<void> {
    const startedAt = this.#clock.monotonic();
    const { extent, version: resourceVersion } = this.mirror;
    const request = { kind: this.kind, selection: this.#selection, extent, signal };
    await this.#unwatchedPauses.during(() =>
      watchEach(this.#requester, { ...request, resourceVersion, timeoutSeconds }, (frame) =>
        this.#receive(frame),
      ),
    );
    // A server that shuts down ends its watches early, which a paused process may see late.
    const isEarly = this.#clock.monotonic() - startedAt < timeoutSeconds * 900;
    const wasPaused = this.#pauses.anySince(startedAt);
    if (isEarly && (wasPaused || this.#heardAt < startedAt))
      throw new EndedEarly('the server ended the watch early');
    if (isEarly || wasPaused) this.#require('check');
    if (isEarly) return;
    this.#heard();
    this.#catchUps.onWatchEnd(startedAt);
  }

  #receive({ type, object: raw }: Frame): void {
    this.#heard();
    const object = type === 'BOOKMARK' ? undefined : received(this.kind, raw);
    if (object) this.mirror.apply(keyOf(object), type === 'DELETED' ? undefined : object);
    const reached = (this.mirror.version = raw.metadata.resourceVersion);
    if (object) this.#writes.onEvent(keyOf(object));
    this.#catchUps.onVersion(reached);
  }

  #heard(): void {
    this.#heardAt = this.#clock.monotonic();
    this.#brokeLast = false;
    this.#unwatchedPauses.noteHeard();
    if (this.lastError !== undefined) this.#log.verbose(3, 'Watching again');
    this.#trouble.end();
  }

  /** Resolves to whether that was enough, which it is not if etcd went back or the server lags. */
  async #catchUpByEvents(): Promise<boolean> {
    const [{ mirror }, { signal }] = [this, this.#stopped];
    const ours = mirror.version;
    const stored = await this.#survey.stored(signal);
    if (!isAtLeast(stored.version, ours)) return false;
    const version = await this.#survey.cached(signal);
    if (!isAtLeast(mirror.version, version)) {
      if ((mirror.filled?.size ?? 0) <= PAGE_SIZE) return false;
      // That version may belong to no event, so the watch is made a brief one.
      const reached = this.#catchUps.until({ since: this.#clock.monotonic(), version });
      this.#interrupt('nothing');
      await reached;
    }
    // Before etcd 3.4.31, the server's cache of a quiet kind stays at the version of its last event.
    const isProven = [version, mirror.version].some((each) => isAtLeast(each, stored.version));
    return isProven || mirror.filled?.size === stored.count;
  }
}
