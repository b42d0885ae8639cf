import type { Requester } from '../client/requester.js';
import { EventRecorder } from '../runtime/event-recorder.js';
import { sharedAbortController, waitAtMost, whenAborted } from '../support/signals.js';
import type { Election } from './election.js';
import type { Manager } from '../manager/manager.js';
import type { RunningController } from '../manager/running-controller.js';

/** How long running reconciles get to finish, and then to notice their abort. */
const DRAIN_MS = 500;
const ABORT_MS = 200;

/** A Lease, and the controllers that run only while it is held. */
interface Seat {
  /** Absent under `--leader-elect=false`. */
  readonly election: Election | undefined;
  readonly controllers: readonly RunningController[];
}

interface Candidate {
  readonly manager: Manager;
  /** Each is sought once those before it are held. */
  readonly seats: readonly Seat[];
  readonly requester: Requester;
  /** The source of the `LeaderElection` event. */
  readonly source: string;
}

/**
 * Stands by with warm caches, then leads until `stop` aborts. It ends its writes before it gives
 * a Lease up. Rejects if one is lost.
 */
export async function lead(
  { manager, seats, requester, source }: Candidate,
  stop: AbortSignal,
): Promise<void> {
  const { clock } = requester.connection.instruments;
  const [stopping, aborted] = [sharedAbortController(), sharedAbortController()];
  const { events } = new EventRecorder(source, { requester, signal: aborted.signal });
  const running: Promise<void>[] = [];
  const holding: Promise<void>[] = [];
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    if (!stopping.signal.aborted) failures.push(error);
    stopping.abort();
  };

  const takeSeats = async (): Promise<void> => {
    for (const [position, { election, controllers }] of seats.entries()) {
      let cachesAreOlder = position > 0;
      await election?.acquire(stopping.signal, () => {
        cachesAreOlder = true;
        for (const controller of controllers) controller.standBy();
        manager.cache.start();
        return Promise.all(manager.controllers.map(({ cache }) => cache.synced()));
      });
      if (election?.lease) {
        events.normal(election.lease, 'LeaderElection', `${election.identity} became leader`);
        holding.push(election.hold(aborted.signal).catch(fail));
        if (cachesAreOlder && !(await election.isCached(stopping.signal))) manager.cache.distrust();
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
  await Promise.race([whenAborted(stop), whenAborted(stopping.signal)]);
  stopping.abort();
  await seeking;
  if (failures.length === 0) await waitAtMost(clock, DRAIN_MS, Promise.all(running));
  aborted.abort(new Error('the program is stopping'));
  manager.cache.stop();
  await waitAtMost(clock, ABORT_MS, Promise.all([...running, ...holding]));
  await Promise.all(seats.flatMap(({ election }) => election?.release() ?? []));
  if (failures.length > 0) throw failures[0];
}
