import type { Brakes, Site } from '../changes/brakes.js';
import { Gate, Outdated } from '../changes/gate.js';
import type { Planner } from '../changes/planner.js';
import type { Recorder } from '../changes/record.js';
import { Client } from '../client/client.js';
import type { ClientSettings } from '../client/writer.js';
import type { WriteOutcome } from '../client/writes.js';
import type { Trial } from '../shadow/trial.js';
import type { Understudy } from '../shadow/understudy.js';
import type { Instruments } from '../support/instruments.js';
import { withTimeout } from '../support/signals.js';
import type { Context } from './context.js';
import { CHANGE_HELD, type Events, type EventTarget, unless } from './events.js';
import type { DefinedLoop } from './loop.js';
import { asOutcome, type Outcome, ReconcileError, requeueAfter } from './outcome.js';

/** What a manager gives one controller's loops. */
export interface Host extends Instruments {
  readonly controller: string;
  /** Its signal aborts the reconciles that are running. */
  readonly client: ClientSettings;
  readonly events: Events;
  readonly brakes: Brakes;
  /** Takes the events about a held change that has no object, such as a route. */
  readonly lease: EventTarget;
  readonly record: Recorder;
  /** With this, changes are listed and not sent. */
  readonly plan?: Planner;
  /** With this, they are refused, and compared with what the live manager does. */
  readonly shadow?: Understudy;
  /** Without this, a reconcile's own write queues its key as anyone else's does. */
  readonly pacesEchoes: boolean;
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
  readonly onWait?: Context['onWait'];
}

/** Runs one reconcile within its timeout, and turns a `ReconcileError` into an event. */
export function reconcileOnce(
  loop: DefinedLoop,
  host: Host,
  { key, failures, observe, onWait }: Attempt,
): Promise<Outcome> {
  const { clock, brakes, controller, plan, shadow } = host;
  const { assertAllowed } = host.client;
  const { settings } = loop;
  const doubts = host.doubts();
  // A change outside the cluster goes on, since a load balancer must not stay half replaced.
  const assertWritable = (): void => {
    assertAllowed?.();
    if (host.doubts() !== doubts) throw new DoubtedSnapshot('the API server was away meanwhile');
  };
  const attempt = async (signal: AbortSignal): Promise<Outcome> => {
    const log = host.log.with({ key });
    const site: Site = {
      controller,
      queue: settings.name ?? controller,
      key,
      rerun: (delayMs) => loop.add(key, delayMs),
      warn: (message, target = settings.primary?.get(key)) =>
        host.events.warning(target ?? host.lease, CHANGE_HELD, message),
    };
    const brake = brakes.at(site);
    const trial = shadow?.trial(site, settings.primary?.get(key), { ...host.client, signal });
    const sink = trial ?? plan?.sink({ ...host.client, signal });
    const gate = new Gate({ record: host.record, log, signal, assertAllowed, brake, sink });
    const events = unless(() => gate.isOverruled, host.events);
    const bound = { ...host.client, signal, observe, gate, assertAllowed: assertWritable };
    const context: Context = {
      client: (plan ?? shadow)?.client(bound) ?? new Client(bound),
      events,
      log,
      clock,
      signal,
      failures,
      assertAllowed,
      onWait,
      onWake: site.rerun,
      isShadow: shadow !== undefined,
      /* eslint-disable @typescript-eslint/no-deprecated -- released controllers use them */
      planning: sink !== undefined,
      announce: (change) => gate.announce(change),
      /* eslint-enable @typescript-eslint/no-deprecated */
    };
    try {
      const ended = gate.during(() => settings.reconcile(key, context)).then(asOutcome);
      return await (trial ? outcomeOfTrial(ended, trial, settings.backoff.maxMs) : ended);
    } catch (error) {
      const object = settings.primary?.get(key);
      if (error instanceof ReconcileError && object && !plan)
        events.warning(object, error.reason, error.message);
      throw error;
    }
  };
  Object.defineProperty(attempt, 'name', { value: frameName(controller, key) });
  return withTimeout(clock, settings.timeoutMs, host.client.signal, attempt);
}

/** A change that a shadow refused is no failure. The key runs again, to see if it is still wanted. */
async function outcomeOfTrial(
  ended: Promise<Outcome>,
  trial: Trial,
  maxDelayMs: number,
): Promise<Outcome> {
  const outcome = await ended.catch(async (error: unknown) => {
    if (trial.hasRefused) return undefined;
    await trial.end({ isComplete: error instanceof Outdated });
    throw error;
  });
  await trial.end({ isComplete: true });
  if (!trial.hasRefused) return outcome;
  return requeueAfter(Math.min(outcome?.afterMs ?? Infinity, trial.recheckMs, maxDelayMs));
}
