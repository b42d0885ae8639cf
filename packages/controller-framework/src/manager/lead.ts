import type { Requester } from '../client/requester.js';
import { EventRecorder } from '../runtime/event-recorder.js';
import { sharedAbortController, waitAtMost, whenAborted } from '../support/signals.js';
import type { Election } from './election.js';
import type { Manager } from './manager.js';

/** How long running reconciles get to finish, and then to notice their abort. */
const DRAIN_MS = 500;
const ABORT_MS = 200;

export interface Candidate {
  readonly manager: Manager;
  /** Absent under `--leader-elect=false`. */
  readonly election: Election | undefined;
  readonly requester: Requester;
  /** The source of the `LeaderElection` event. */
  readonly source: string;
}

/**
 * Stands by with warm caches, then leads until `stop` aborts. It ends its writes before it gives
 * the Lease up. Rejects if the Lease is lost.
 */
export async function lead(
  { manager, election, requester, source }: Candidate,
  stop: AbortSignal,
): Promise<void> {
  const { clock } = requester.connection.instruments;
  const [stopping, aborted] = [sharedAbortController(), sharedAbortController()];
  let stoodBy = false;
  let running: Promise<void> | undefined;
  let holding: Promise<void> | undefined;
  try {
    await election?.acquire(stop, () => {
      stoodBy = true;
      manager.cache.start();
    });
    if (election?.lease) {
      const { events } = new EventRecorder(source, { requester, signal: aborted.signal });
      events.normal(election.lease, 'LeaderElection', `${election.identity} became leader`);
    }
    holding = election?.hold(aborted.signal);
    running = manager.run(
      {
        stopping: stopping.signal,
        aborted: aborted.signal,
        assertLeading: election?.assertLeading,
      },
      stoodBy,
    );
    const stopped = whenAborted(stop);
    await Promise.race([stopped, running.then(() => stopped), holding ?? stopped]);
    stopping.abort();
    await waitAtMost(clock, DRAIN_MS, running);
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    stopping.abort();
    aborted.abort(new Error('the program is stopping'));
    manager.cache.stop();
    await waitAtMost(clock, ABORT_MS, Promise.allSettled([running, holding]));
    await election?.release();
  }
}
