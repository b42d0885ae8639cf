import type { Client } from '../client/client.js';
import type { Change } from '../client/writes.js';
import type { Clock } from '../support/clock.js';
import type { Logger } from '../support/logger.js';
import type { Events } from './events.js';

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
  /** True under `plan`: writes are recorded and not sent, so never wait for their effect. */
  readonly planning: boolean;
  /**
   * Call this just before each change outside the cluster. It throws if leadership is in doubt.
   * When planning it records the change, which the caller must then not make.
   */
  readonly announce: (change: Change) => void;
  /** Throws if leadership is in doubt. Call it again before each attempt of an announced change. */
  readonly assertAllowed?: () => void;
}
