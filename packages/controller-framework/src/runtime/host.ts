import { Client } from '../client/client.js';
import type { ClientSettings } from '../client/writer.js';
import type { WriteOutcome } from '../client/writes.js';
import type { Instruments } from '../support/instruments.js';
import { withTimeout } from '../support/signals.js';
import type { Context } from './context.js';
import type { Events } from './events.js';
import type { LoopSettings } from './loop.js';
import { type Outcome, ReconcileError } from './outcome.js';
import { Registry } from './registry.js';

/** What a manager gives one controller's loops. */
export interface Host extends Instruments {
  readonly controller: string;
  /** Its signal aborts the reconciles that are running. */
  readonly client: ClientSettings;
  readonly events: Events;
  readonly untilShown: (outcome: WriteOutcome) => Promise<unknown> | undefined;
  /** No reconcile starts while this gives a promise. */
  readonly untilTrusted: () => Promise<void> | undefined;
  /** Grows each time that one of its stores comes into doubt. */
  readonly doubts: () => number;
}

/** A write was stopped because the stores that it was decided on may be from before a restore. */
export class DoubtedSnapshot extends Error {}

/** What a reconcile is called in a stack trace. */
export function frameName(controller: string, key: string): string {
  return `reconcile ${controller} ${key}`;
}

interface Attempt {
  readonly key: string;
  readonly failures: number;
  readonly observe?: (outcome: WriteOutcome) => void;
}

/** Runs one reconcile within its timeout, and turns a `ReconcileError` into an event. */
export function reconcileOnce(
  loop: LoopSettings,
  host: Host,
  { key, failures, observe }: Attempt,
): Promise<Outcome> {
  const { clock, events } = host;
  const { plan, assertAllowed } = host.client;
  const doubts = host.doubts();
  // A change outside the cluster goes on, since a load balancer must not stay half replaced.
  const assertWritable = (): void => {
    assertAllowed?.();
    if (host.doubts() !== doubts) throw new DoubtedSnapshot('the API server was away meanwhile');
  };
  const attempt = async (signal: AbortSignal): Promise<Outcome> => {
    const log = host.log.with({ key });
    const registry = new Registry();
    const context: Context = {
      client: new Client({
        ...host.client,
        signal,
        observe,
        register: registry.register,
        assertAllowed: assertWritable,
      }),
      events,
      log,
      clock,
      signal,
      failures,
      planning: plan !== undefined,
      assertAllowed,
      announce(change) {
        signal.throwIfAborted();
        registry.assertOpen();
        if (plan) {
          plan(change);
          return;
        }
        assertAllowed?.();
        log.verbose(2, 'Changing', {
          action: change.action,
          resource: change.resource,
          name: change.name,
        });
      },
    };
    try {
      return await loop.reconcile(key, context);
    } catch (error) {
      const object = loop.primary?.get(key);
      if (error instanceof ReconcileError && object && !plan)
        events.warning(object, error.reason, error.message);
      throw error;
    } finally {
      await registry.close();
    }
  };
  Object.defineProperty(attempt, 'name', { value: frameName(host.controller, key) });
  return withTimeout(clock, loop.timeoutMs, host.client.signal, attempt);
}
