import type { Frame } from '../client/codec.js';
import { ApiError, hasCause, isOutage } from '../client/errors.js';
import { jsonCodec } from '../client/json-codec.js';
import { listEach, PAGE_SIZE, received } from '../client/listing.js';
import { collectionPath, type Query, type Selection, selectionQuery } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { backoffDelay, jitter } from '../support/backoff.js';
import type { Clock } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import { sharedAbortController, withChildAbort, withTimeout } from '../support/signals.js';
import { Trouble } from '../support/trouble.js';
import { keyOf } from '../values/object.js';
import { AwaitedWrites, type KnownWrite } from './awaited-writes.js';
import { Mirror } from './mirror.js';
import { isAtLeast } from './versions.js';

const RETRY = { initialMs: 200, maxMs: 10_000 };
/** A quiet watch sends nothing, so the server's ending it on time is its sign of life. */
const WATCH_SECONDS = 120;
const SHORT_WATCH_SECONDS = 1;
const LATE_END_MS = 15_000;
const SILENCE_AFTER_WRITE_MS = 30_000;
/** After this many in a row, etcd is taken to have been restored from a backup. */
const DOUBTED_LISTS = 3;
/** Listing this many costs little more than asking whether there is anything new. */
const FEW_OBJECTS = 100;

/** Ends the current request so that the loop can take its next step. It is no failure. */
class Interruption extends Error {}

interface CatchUp {
  readonly since: number;
  /** Reaching this version is enough. */
  version?: string;
  readonly wake: () => void;
}

/** Keeps a mirror current: lists, then watches, and recovers from every failure by itself. */
export class Watch {
  readonly kind: Kind;
  readonly mirror: Mirror;
  readonly #selection: Selection;
  readonly #requester: Requester;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #writes: AwaitedWrites;
  readonly #trouble: Trouble;
  readonly #stopped = sharedAbortController();
  #step: AbortController | undefined;
  #needsList = true;
  #heardAt = 0;
  #staleLists = 0;
  /** Set from an outage until the next list. A watch would not say that etcd has gone back. */
  #mayBeRestored = false;
  #catchUps: CatchUp[] = [];

  constructor(requester: Requester, kind: Kind, selection: Selection) {
    const { clock, log } = requester.connection.instruments;
    this.kind = kind;
    this.#selection = selection;
    this.#requester = requester;
    this.#clock = clock;
    this.#log = log.with({ resource: resourceName(kind) });
    this.#trouble = new Trouble(clock);
    this.mirror = new Mirror(kind, this.#log);
    this.#writes = new AwaitedWrites(this.mirror, selection);
  }

  /** Set from a failure until the server is next heard from. */
  get lastError(): string | undefined {
    return this.#trouble.cause;
  }

  get failingMs(): number {
    return this.#trouble.lastedMs;
  }

  /** Why its stores cannot be relied on, if they cannot. */
  get problem(): string | undefined {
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
      const failed = await this.#attempt((step) =>
        this.#needsList ? this.#list(step) : this.#watch(step),
      );
      // A list that works does not reset the count: the watch could fail again at once.
      if (this.#heardAt > startedAt) failures = 0;
      if (!failed) continue;
      const delayMs = jitter(backoffDelay(RETRY, ++failures), 0.5);
      await this.#attempt((step) => this.#clock.sleep(delayMs, step));
    }
  }

  stop(): void {
    this.#stopped.abort(new Interruption());
    this.#writes.onList(Infinity, true);
    this.#caughtUp(() => true);
  }

  untilShown(write: KnownWrite): Promise<void> | undefined {
    return this.#writes.until(write, this.#clock.monotonic());
  }

  /** Resolves once the list that is under way, or else the next, is in the stores. */
  untilListed(): Promise<void> {
    return new Promise((wake) => this.#catchUps.push({ since: -Infinity, wake }));
  }

  /** Resolves once the stores cannot be from before a restore, or is `undefined` if that is now. */
  untilTrusted(): Promise<void> | undefined {
    return this.#mayBeRestored ? this.untilListed() : undefined;
  }

  /** Resolves once a list that began after this call is in the stores. */
  relist(): Promise<void> {
    return new Promise((wake) => {
      this.#catchUps.push({ since: this.#clock.monotonic(), wake });
      this.#interrupt(true);
    });
  }

  /** Resolves once the stores show all that was stored before this call. */
  async catchUp(): Promise<void> {
    const size = this.mirror.filled?.size ?? 0;
    if (size <= FEW_OBJECTS || this.#needsList) return this.relist();
    const version = await this.#versionToReach().catch(() => undefined);
    if (version === undefined) return this.relist();
    if (isAtLeast(this.mirror.version, version)) return;
    if (size <= PAGE_SIZE) return this.relist();
    // That version may belong to no event. A watch that the server ends has sent all it had.
    await new Promise<void>((wake) => {
      this.#catchUps.push({ since: this.#clock.monotonic(), version, wake });
      this.#interrupt(false);
    });
  }

  /** Called now and then. Lists again if a write has been met with silence. */
  checkProgress(): void {
    const silentMs = Math.min(this.lagMs, this.#clock.monotonic() - this.#heardAt);
    if (silentMs < SILENCE_AFTER_WRITE_MS || this.#needsList) return;
    this.#fail(new Error('the watch does not show our own writes'));
    this.#interrupt(true);
  }

  #interrupt(needsList: boolean): void {
    this.#needsList ||= needsList;
    this.#step?.abort(new Interruption());
  }

  /** Resolves to whether the step failed. */
  async #attempt(step: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
    try {
      await withChildAbort(this.#stopped.signal, (child) => step((this.#step = child).signal));
    } catch (error) {
      if (this.#stopped.signal.aborted || this.#step?.signal.aborted) return false;
      if (!isOutdated(error)) this.#fail(error);
      this.#mayBeRestored ||= isOutage(error);
      this.#needsList ||= isOutdated(error) || this.#mayBeRestored;
      return true;
    }
    return false;
  }

  #fail(error: unknown): void {
    this.#trouble.note(messageOf(error));
    // An outage fails every watch alike, and one line says that.
    const { log } = this.#requester.connection.instruments;
    log.error(error, 'Cannot watch; retrying', {}, { resource: resourceName(this.kind) });
  }

  async #list(signal: AbortSignal): Promise<void> {
    const startedAt = this.#clock.monotonic();
    const { kind, mirror } = this;
    const previous = mirror.version;
    const request = { kind, selection: this.#selection, metadataOnly: mirror.metadataOnly, signal };
    await mirror.replace(
      async (onObject) => this.#unlessStale(await listEach(this.#requester, request, onObject)),
      this.#mayBeRestored,
    );
    this.#mayBeRestored = false;
    this.#needsList = signal.aborted;
    this.#log.verbose(4, 'Listed', { objects: mirror.filled?.size });
    this.#writes.onList(startedAt, !isAtLeast(mirror.version, previous));
    this.#caughtUp(({ since }) => since <= startedAt);
  }

  /** A list that would take the cache back in time is believed only if it keeps coming. */
  #unlessStale(version: string): string {
    if (!isAtLeast(version, this.mirror.version) && ++this.#staleLists <= DOUBTED_LISTS) {
      this.#mayBeRestored = true;
      throw new Error('the list is older than the cache');
    }
    this.#staleLists = 0;
    return version;
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const startedAt = this.#clock.monotonic();
    const brief = this.lastError !== undefined || this.#catchUps.length > 0;
    const timeoutSeconds = brief ? SHORT_WATCH_SECONDS : Math.round(jitter(WATCH_SECONDS, 0.5));
    await withTimeout(
      this.#clock,
      timeoutSeconds * 1000 + LATE_END_MS,
      signal,
      async (deadline) => {
        const chunks = await this.#requester.stream({
          method: 'GET',
          path: collectionPath(this.kind, this.#selection.namespace),
          query: {
            ...selectionQuery(this.#selection),
            watch: true,
            allowWatchBookmarks: true,
            resourceVersion: this.mirror.version,
            timeoutSeconds,
          },
          accept: jsonCodec.accept(this.mirror.metadataOnly ? 'PartialObjectMetadata' : undefined),
          signal: deadline,
        });
        await jsonCodec
          .readFrames(chunks, (frame) => {
            deadline.throwIfAborted();
            this.#receive(frame);
          })
          .finally(() => deadline.throwIfAborted());
      },
    );
    if (this.#clock.monotonic() - startedAt < timeoutSeconds * 900) {
      if (this.#heardAt < startedAt) throw new Error('the server ended the watch early');
    } else {
      this.#heard();
      this.#caughtUp(({ since, version }) => version !== undefined && since <= startedAt);
    }
  }

  #receive({ type, object: raw }: Frame): void {
    this.#heard();
    const object = type === 'BOOKMARK' ? undefined : received(this.kind, raw);
    if (object) this.mirror.apply(keyOf(object), type === 'DELETED' ? undefined : object);
    const reached = (this.mirror.version = raw.metadata.resourceVersion);
    if (object) this.#writes.onEvent(keyOf(object));
    if (this.#catchUps.length > 0)
      this.#caughtUp(({ version }) => version !== undefined && isAtLeast(reached, version));
  }

  #heard(): void {
    this.#heardAt = this.#clock.monotonic();
    if (this.lastError !== undefined) this.#log.verbose(3, 'Watching again');
    this.#trouble.end();
  }

  #caughtUp(isOver: (catchUp: CatchUp) => boolean): void {
    for (const { wake } of this.#catchUps.filter(isOver)) wake();
    this.#catchUps = this.#catchUps.filter((catchUp) => !isOver(catchUp));
  }

  /** Where the server's own cache of this kind stands, or `undefined` if etcd is behind ours. */
  async #versionToReach(): Promise<string | undefined> {
    const ours = this.mirror.version;
    // No object can have this name.
    const cached = await this.#versionOf({
      resourceVersion: '0',
      fieldSelector: 'metadata.name=..',
    });
    // The server's cache of a quiet kind can be older than a list, so only etcd can tell.
    if (isAtLeast(cached, ours) || isAtLeast(await this.#versionOf({ limit: 1 }), ours))
      return cached;
    return undefined;
  }

  async #versionOf(query: Query): Promise<string> {
    const reply = await this.#requester.json({
      method: 'GET',
      path: collectionPath(this.kind, this.#selection.namespace),
      query,
      accept: jsonCodec.accept('PartialObjectMetadataList'),
      signal: this.#stopped.signal,
    });
    return (reply as Frame['object']).metadata.resourceVersion;
  }
}

/** The server no longer has the version to go on from, or has never reached it. */
function isOutdated(error: unknown): boolean {
  return (
    (error instanceof ApiError && error.code === 410) || hasCause(error, 'ResourceVersionTooLarge')
  );
}
