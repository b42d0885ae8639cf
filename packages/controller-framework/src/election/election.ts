import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { keepAll } from '../cache/mirror.js';
import { isAtLeast } from '../cache/versions.js';
import { Watch } from '../cache/watch.js';
import { Client } from '../client/client.js';
import { ignoring, isAlreadyExists, isConflict, isNotFound } from '../client/errors.js';
import { objectPath } from '../client/paths.js';
import type { Requester } from '../client/requester.js';
import { Lease } from '../kinds/cluster.js';
import type { Whole } from '../kinds/kind.js';
import { jitter } from '../support/backoff.js';
import { type Clock, untilWoken } from '../support/clock.js';
import { messageOf } from '../support/errors.js';
import type { Logger } from '../support/logger.js';
import { withTimeout } from '../support/signals.js';
import { Trouble } from '../support/trouble.js';
import { keyOf } from '../values/object.js';
import { microTimestamp } from '../values/time.js';
import type { ElectionSettings } from './election-flags.js';
import { assertMayTake } from './lease-rights.js';
import { claimedSpec, expiryOf, isFreeFor } from './lease-terms.js';
import { Tenure } from './tenure.js';
import type { Watchdog } from '../manager/watchdog.js';

const RELEASE_TIMEOUT_MS = 2000;
const LAG_TIMEOUT_MS = 500;

/** One candidate for a Lease. It competes with client-go's candidates as one of them would. */
export class Election {
  readonly identity = `${hostname()}_${randomUUID()}`;
  readonly #settings: ElectionSettings;
  readonly #requester: Requester;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #status: { set(value: number): void };
  readonly #trouble: Trouble;
  readonly #tenure: Tenure;
  /** Whether an attempt has shown that we could take the Lease. */
  #isEligible = false;
  #lease: Whole<Lease> | undefined;
  /** Expiry counts from here, on our own clock, because the holder's may differ. */
  #changeSeenAt = 0;

  constructor(
    requester: Requester,
    settings: ElectionSettings,
    watchdog: Watchdog,
    /** Called when the Lease shows that etcd has gone back in time. */
    private readonly onRestore: () => void,
  ) {
    const { clock, log, metrics } = requester.connection.instruments;
    this.#settings = settings;
    this.#requester = requester;
    this.#clock = clock;
    this.#log = log.with({ lease: keyOf(settings.lease) });
    this.#trouble = new Trouble(clock);
    this.#tenure = new Tenure(requester, settings, this.identity, watchdog);
    const help = '1 while this process holds the Lease, and 0 while it stands by.';
    this.#status = metrics
      .gauge({ name: 'leader_election_master_status', help, labelNames: ['name'] })
      .labels(settings.lease.name);
    this.#status.set(0);
  }

  get lease(): Lease | undefined {
    return this.#lease;
  }

  get name(): string {
    return this.#settings.lease.name;
  }

  get isLeading(): boolean {
    return this.#tenure.remainingMs > 0;
  }

  /** Why this candidate could not take the Lease if it were free. */
  get problem(): string | undefined {
    return this.#isEligible ? this.#trouble.lasting : (this.#trouble.cause ?? 'it is being read');
  }

  /** Throws once the renew deadline has passed, also in a process that was paused until now. */
  readonly assertLeading = (): void => {
    if (!this.isLeading) throw this.#lost();
  };

  /**
   * Resolves once the Lease is ours. If the first attempt does not get it, `warmUp` is called, and
   * resolves once this replica could do the work.
   */
  async acquire(signal: AbortSignal, warmUp: () => Promise<unknown>): Promise<void> {
    if (!(await this.#attempt(signal))) await this.#standBy(signal, warmUp());
    this.#status.set(1);
    this.#log.info('Became the leader', { identity: this.identity });
  }

  /** Renews until the signal aborts. Rejects if it cannot. */
  async hold(signal: AbortSignal): Promise<void> {
    try {
      for (;;) {
        await this.#clock.sleep(Math.min(this.#settings.retryMs, this.#tenure.remainingMs), signal);
        this.assertLeading();
        await this.#attempt(signal);
        this.assertLeading();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** Whether the API server's cache shows our claim, as it does at once unless it lags behind etcd. */
  async isCached(parent: AbortSignal): Promise<boolean> {
    const claimed = this.#lease?.metadata.resourceVersion ?? '';
    const path = objectPath(Lease, this.#settings.lease);
    const cached = await withTimeout(this.#clock, LAG_TIMEOUT_MS, parent, (signal) =>
      // With a version, the server waits until its cache has reached it.
      this.#requester.json({ method: 'GET', path, query: { resourceVersion: claimed }, signal }),
    ).catch(() => undefined);
    return cached !== undefined;
  }

  /** Stops leading, and tells the standbys that they need not wait. */
  async release(): Promise<void> {
    const wasLeading = this.isLeading;
    this.#tenure.end();
    this.#status.set(0);
    if (!wasLeading) return;
    await withTimeout(
      this.#clock,
      RELEASE_TIMEOUT_MS,
      new AbortController().signal,
      async (signal) => {
        const client = new Client({ requester: this.#requester, signal });
        // A renewal that was cut off may still land, and make the first try conflict.
        for (let released = false; !released;) {
          const lease = await client.get(Lease, this.#settings.lease);
          if (lease?.spec.holderIdentity !== this.identity) return;
          const spec = {
            ...lease.spec,
            holderIdentity: '',
            leaseDurationSeconds: 1,
            renewTime: microTimestamp(this.#clock.now()),
          };
          released = Boolean(
            await client.update(Lease, { ...lease, spec }).catch(ignoring(isConflict)),
          );
        }
        this.#log.info('Released the Lease');
      },
    ).catch((error: unknown) => this.#log.error(error, 'Cannot release the Lease; it will expire'));
  }

  /** The watch makes a takeover prompt. Polling covers for a watch that is slow or forbidden. */
  async #standBy(signal: AbortSignal, warm: Promise<unknown>): Promise<void> {
    const { lease, retryMs } = this.#settings;
    const watch = new Watch(this.#requester, Lease, {
      namespace: lease.namespace,
      fieldSelector: { 'metadata.name': lease.name },
    });
    const store = watch.mirror.open(keepAll);
    let wakeIfFree: (() => void) | undefined;
    let freed = false;
    store.subscribe((_before, after) => {
      if (after) this.#observe(after as Whole<Lease>);
      freed = !(after as Lease | undefined)?.spec.holderIdentity;
      if (freed) wakeIfFree?.();
    });
    void watch.run();

    // Operators stop the other manager on this line, so it has to mean that we can take over.
    let stage: 'cold' | 'warm' | 'over' = 'cold';
    const announce = (): void => {
      if (stage !== 'warm' || this.#trouble.cause !== undefined) return;
      stage = 'over';
      this.#log.info('Standing by', { leader: this.#lease?.spec.holderIdentity });
    };
    void warm.then(() => {
      if (stage === 'cold' && !signal.aborted) stage = 'warm';
      announce();
    });
    try {
      do {
        announce();
        const untilExpiry = expiryOf(this.#lease, this.#changeSeenAt) - this.#clock.monotonic();
        const waitMs = Math.min(jitter(retryMs, 0.2), untilExpiry > 0 ? untilExpiry : Infinity);
        await untilWoken(signal, (wake) =>
          this.#clock.after(freed ? 0 : waitMs, (wakeIfFree = wake)),
        );
        freed = false;
      } while (!(await this.#attempt(signal)));
    } finally {
      stage = 'over';
      watch.stop();
    }
  }

  /** Takes or renews the Lease, and resolves to whether that worked. */
  async #attempt(parent: AbortSignal): Promise<boolean> {
    const { renewDeadlineMs, retryMs } = this.#settings;
    const startedAt = this.#clock.monotonic();
    const { remainingMs } = this.#tenure;
    const leading = remainingMs > 0;
    // One request that hangs must leave time for another.
    const timeoutMs = Math.min(
      Math.max(renewDeadlineMs / 2, retryMs),
      leading ? remainingMs : Infinity,
    );
    try {
      const won = await withTimeout(this.#clock, timeoutMs, parent, async (signal) => {
        const client = new Client({ requester: this.#requester, signal });
        const claimed = await this.#claim(client, leading).catch(
          ignoring(isConflict, isAlreadyExists),
        );
        if (!claimed && !this.#isEligible) await assertMayTake(client, this.#settings.lease);
        return claimed;
      });
      // A lost race leaves the deadline as it is, since the next attempt may find the Lease ours.
      if (won) await this.#tenure.extendTo(startedAt + renewDeadlineMs);
      else if (won === false) this.#tenure.end();
      this.#isEligible = true;
      this.#trouble.end();
      return won ?? false;
    } catch (error) {
      parent.throwIfAborted();
      this.#trouble.note(messageOf(error));
      this.#log.error(error, 'Cannot reach the Lease; retrying');
      return false;
    }
  }

  async #claim(client: Client, leading: boolean): Promise<boolean> {
    const renewed =
      leading && this.#lease
        ? await this.#write(client, this.#lease).catch(ignoring(isConflict, isNotFound))
        : undefined;
    if (renewed) return true;
    const known = this.#lease?.metadata.resourceVersion ?? '';
    const lease = await client.get(Lease, this.#settings.lease);
    if (lease && !isAtLeast(lease.metadata.resourceVersion, known)) {
      this.#log.warn('The revision of etcd has gone back; listing everything again');
      this.onRestore();
    }
    if (lease) this.#observe(lease);
    // A deleted Lease says nothing of its holder, who goes on until its own deadline.
    if (!isFreeFor(this.identity, this.#lease, this.#changeSeenAt, this.#clock.monotonic()))
      return false;
    return Boolean(await this.#write(client, lease));
  }

  async #write(client: Client, current: Whole<Lease> | undefined): Promise<Lease> {
    const spec = claimedSpec(this.identity, current, this.#settings.leaseMs, this.#clock.now());
    return (this.#lease = current
      ? await client.update(Lease, { ...current, spec })
      : await client.create(Lease, { metadata: this.#settings.lease, spec }));
  }

  #observe(lease: Whole<Lease>): void {
    if (lease.metadata.resourceVersion !== this.#lease?.metadata.resourceVersion)
      this.#changeSeenAt = this.#clock.monotonic();
    this.#lease = lease;
  }

  #lost(): Error {
    return new Error(`lost the Lease ${keyOf(this.#settings.lease)}`);
  }
}
