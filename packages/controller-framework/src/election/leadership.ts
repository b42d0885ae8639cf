import type { Requester } from '../client/requester.js';
import { EventRecorder } from '../runtime/event-recorder.js';
import type { Events } from '../runtime/events.js';
import type { Clock } from '../support/clock.js';
import { sharedAbortController, waitAtMost, whenAborted } from '../support/signals.js';
import type { Election } from './election.js';
import type { Manager } from '../manager/manager.js';
import type { RunningController } from '../manager/running-controller.js';

/** How long running reconciles get to finish, and then to notice their abort. */
const DRAIN_MS = 500;
const ABORT_MS = 200;

/** A Lease, and the controllers that run only while it is held. */
export interface Seat {
  /** Absent under `--leader-elect=false`. */
  readonly election: Election | undefined;
  readonly controllers: readonly RunningController[];
}

interface Candidate {
  readonly manager: Manager;
  /** Each is sought once those before it are held. */
  readonly seats: readonly Seat[];
}

/** The Leases that a process has won. It keeps them from one manager to the next. */
export class Leadership {
  readonly #clock: Clock;
  readonly #events: Events;
  readonly #held = new Map<Election, Promise<void>>();
  readonly #resigned = sharedAbortController();
  /** Its reason is the first failure. */
  readonly #failed = sharedAbortController();

  /** `source` is that of the `LeaderElection` event. */
  constructor(
    requester: Requester,
    source: string,
    private readonly drainMs = DRAIN_MS,
  ) {
    this.#clock = requester.connection.instruments.clock;
    this.#events = new EventRecorder(source, { requester, signal: this.#resigned.signal }).events;
  }

  /**
   * Stands by with warm caches, then leads until `stop` aborts, and ends the manager's writes.
   * Rejects if a Lease is lost.
   */
  async lead({ manager, seats }: Candidate, stop: AbortSignal): Promise<void> {
    const { signal: failed } = this.#failed;
    failed.throwIfAborted();
    const [stopping, aborted] = [sharedAbortController(), sharedAbortController()];
    const running: Promise<void>[] = [];
    const fail = (error: unknown): void => {
      if (!stopping.signal.aborted) this.#failed.abort(error);
    };

    const takeSeats = async (): Promise<void> => {
      for (const [position, { election, controllers }] of seats.entries()) {
        let cachesAreOlder = position > 0;
        if (election && !this.#held.has(election)) {
          await election.acquire(stopping.signal, () => {
            cachesAreOlder = true;
            for (const controller of controllers) controller.standBy();
            manager.cache.start();
            return Promise.all(manager.controllers.map(({ cache }) => cache.settled()));
          });
          this.#hold(election);
          if (cachesAreOlder && !(await election.isCached(stopping.signal)))
            manager.cache.distrust();
        }
        const term = {
          stopping: stopping.signal,
          aborted: aborted.signal,
          assertLeading: election?.assertLeading,
        };
        running.push(manager.run(controllers, term, cachesAreOlder).catch(fail));
      }
    };

    const seeking = takeSeats().catch(fail);
    await whenAborted(AbortSignal.any([stop, failed]));
    stopping.abort();
    await seeking;
    await waitAtMost(
      this.#clock,
      this.drainMs,
      Promise.race([Promise.all(running), whenAborted(failed)]),
    );
    aborted.abort(new Error('the controllers are stopping'));
    manager.cache.stop();
    await waitAtMost(this.#clock, ABORT_MS, Promise.all(running));
    failed.throwIfAborted();
  }

  async resign(): Promise<void> {
    this.#resigned.abort(new Error('the program is stopping'));
    await waitAtMost(this.#clock, ABORT_MS, Promise.all(this.#held.values()));
    await Promise.all([...this.#held.keys()].map((election) => election.release()));
  }

  #hold(election: Election): void {
    if (election.lease)
      this.#events.normal(election.lease, 'LeaderElection', `${election.identity} became leader`);
    const holding = election.hold(this.#resigned.signal);
    this.#held.set(
      election,
      holding.catch((error: unknown) => this.#failed.abort(error)),
    );
  }
}
