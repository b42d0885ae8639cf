import type { Client } from '../client/client.js';
import type { Change } from '../client/writes.js';
import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { Events } from './events.js';
import type { Wait } from './waits.js';

/** What one reconcile acts through. None of it may be kept for later. */
export interface Context {
  /**
   * This key does not run again until each write that was started here has settled, and the
   * controller's stores show it. A write that is started after the reconcile has ended is refused.
   */
  readonly client: Client;
  readonly events: Events;
  /** Each line names the controller and the key. */
  readonly log: Logger;
  readonly clock: Clock;
  /** Aborts at the loop's timeout, when leadership is lost, and when the program stops. */
  readonly signal: AbortSignal;
  /** How often in a row this key has failed. */
  readonly failures: number;
  /** @deprecated Make changes through `client.change`, and wait with `remainingWait`. */
  readonly planning: boolean;
  /**
   * Call this just before each change outside the cluster. It throws if leadership is in doubt.
   * When planning it records the change, which the caller must then not make.
   * @deprecated Use `client.change`, which also covers the change while it is under way.
   */
  readonly announce: (change: Change) => void;
  /** Throws if leadership is in doubt. Call it before each attempt within `client.change`. */
  readonly assertAllowed?: () => void;
  /** Nothing is sent, as in a plan, but time passes. */
  readonly isShadow?: boolean;
  /** Where `waitsFor` reports. */
  readonly onWait?: (wait: Wait) => void;
  /** Where `wakeAt` queues the key. */
  readonly onWake?: (delayMs: number) => void;
}

/** Runs the key again at the earliest of these times. Unlike a requeue, it outlasts a failure. */
export function wakeAt({ clock, onWake }: Context, times: readonly number[]): void {
  const next = times.reduce((earliest, time) => (time < earliest ? time : earliest), Infinity);
  if (next !== Infinity) onWake?.(next - clock.now());
}

/**
 * What is left of a wait that began at `since` on the monotonic clock, or 0. A plan shows what
 * follows a wait, so there it is over at once.
 */
export function remainingWait(context: Context, since: number, waitMs: number): number {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- asked here, so that no controller has to
  const isPlan = context.planning && !context.isShadow;
  return isPlan ? 0 : Math.max(since + waitMs - context.clock.monotonic(), 0);
}
