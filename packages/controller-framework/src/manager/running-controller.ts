import type { ControllerCache } from '../cache/controller-cache.js';
import type { Brakes } from '../changes/brakes.js';
import type { Planner } from '../changes/planner.js';
import { recorder } from '../changes/record.js';
import type { Connection } from '../client/connection.js';
import type { Rate } from '../client/rate-limiter.js';
import { Requester } from '../client/requester.js';
import { serviceAccountCredentials } from '../client/service-account.js';
import type { ClientSettings } from '../client/writer.js';
import type { FlagSet } from '../flags/flag.js';
import { EventRecorder } from '../runtime/event-recorder.js';
import { type Events, eventsInto, type EventTarget } from '../runtime/events.js';
import type { Host } from '../runtime/host.js';
import type { DefinedLoop } from '../runtime/loop.js';
import { noteRecentKeys } from '../runtime/recent-keys.js';
import { Runner } from '../runtime/runner.js';
import type { Shadow } from '../shadow/shadow.js';
import { Understudy } from '../shadow/understudy.js';
import type { Instruments } from '../support/instruments.js';
import { whenAborted } from '../support/signals.js';
import type { Descriptor } from './controller.js';

/** What all controllers of a manager share. */
export interface Commons {
  readonly connection: Connection;
  readonly brakes: Brakes;
  /** The program's own, whether or not it holds an election. */
  readonly lease: EventTarget;
  readonly userAgent: string;
  readonly rate: Rate;
  readonly useServiceAccounts: boolean;
  readonly pacesEchoes: boolean;
  /** Given under `--shadow`, where nothing is sent. */
  readonly shadow?: Shadow;
}

/** One stretch of leading. */
export interface Term {
  /** No reconcile starts after this. */
  readonly stopping: AbortSignal;
  /** Cuts off the reconciles that are still running. */
  readonly aborted: AbortSignal;
  readonly assertLeading?: () => void;
}

/** Where changes go: past the fence, into a plan, or into a shadow. */
interface Outlet {
  readonly assertAllowed?: () => void;
  readonly plan?: Planner;
  readonly shadow?: Understudy;
}

interface Parts {
  readonly descriptor: Omit<Descriptor<FlagSet, never>, 'setup'>;
  readonly loops: readonly DefinedLoop[];
  readonly cache: ControllerCache;
  readonly instruments: Instruments;
  readonly manager: Commons;
  readonly readiness: ReadonlyMap<string, () => string | undefined>;
}

/** A controller that was set up, with its own identity, rate limit and events. */
export class RunningController {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly loops: readonly DefinedLoop[];
  readonly cache: ControllerCache;
  runners: readonly Runner[] = [];
  readonly #parts: Parts;
  /** For each loop. */
  #recentKeys: readonly (() => string[])[] = [];

  constructor(parts: Parts) {
    this.name = parts.descriptor.name;
    this.aliases = parts.descriptor.aliases ?? [];
    this.loops = parts.loops;
    this.cache = parts.cache;
    this.#parts = parts;
  }

  get problem(): string | undefined {
    const stuck = this.runners.find(({ stuckKey }) => stuckKey !== undefined);
    return stuck && `a reconcile of ${stuck.name} does not end`;
  }

  /** The checks that it added in `setup`, with what is wrong. */
  get readiness(): [name: string, problem: string | undefined][] {
    return [...this.#parts.readiness].map(([name, problem]) => [name, problem()]);
  }

  standBy(): void {
    this.#recentKeys = this.loops.map(({ settings }) => noteRecentKeys(settings));
  }

  async run(
    { stopping, aborted, assertLeading }: Term,
    catchUps: readonly Promise<void>[],
  ): Promise<void> {
    const { instruments, manager } = this.#parts;
    await Promise.race([Promise.all([this.cache.synced(), ...catchUps]), whenAborted(stopping)]);
    if (stopping.aborted) return;

    const shadow = manager.shadow && new Understudy(manager.shadow, this.cache.requester, aborted);
    const eventRecorder = shadow ? undefined : this.#eventRecorder(aborted, assertLeading);
    const host = this.host(aborted, eventRecorder?.events ?? eventsInto(() => undefined), {
      assertAllowed: shadow?.fence ?? assertLeading,
      shadow,
    });
    this.runners = this.loops.map((loop) => new Runner(loop, host));
    instruments.metrics
      .gauge({
        name: 'running_managed_controllers',
        help: '1 for each controller that runs.',
        labelNames: ['manager', 'name'],
      })
      .set({ manager: manager.userAgent.split('/')[0] ?? '', name: this.name }, 1);
    // A kind that arrives with no objects triggers nothing, though the reconciles may now use it.
    this.cache.onArrival(() => {
      for (const loop of this.loops)
        for (const key of loop.settings.primary?.keys() ?? []) loop.add(key);
    });
    instruments.log.info('Started controller');
    const firstKeys = this.#recentKeys.map((stopNoting) => stopNoting());
    await Promise.all(this.runners.map((runner, index) => runner.run(stopping, firstKeys[index])));
    await eventRecorder?.flush();
  }

  #eventRecorder(signal: AbortSignal, assertAllowed: Term['assertLeading']): EventRecorder {
    const { descriptor, manager } = this.#parts;
    // Some stock roles may not write events, and the program's own identity always may.
    const requester = new Requester(manager.connection, {
      userAgent: this.#userAgent,
      rate: manager.rate,
    });
    const source = descriptor.eventSource ?? this.name;
    const eventRecorder = new EventRecorder(source, { requester, signal, assertAllowed });
    for (const { settings } of this.loops) {
      settings.primary?.subscribe((before, after) => {
        if (before && !after) eventRecorder.forget(before);
      });
    }
    return eventRecorder;
  }

  host(signal: AbortSignal, events: Events, { assertAllowed, plan, shadow }: Outlet): Host {
    const { instruments, manager } = this.#parts;
    return {
      ...instruments,
      controller: this.name,
      client: { ...this.#requesters(signal, !plan && !shadow), assertAllowed, signal },
      events,
      brakes: manager.brakes,
      lease: manager.lease,
      record: recorder(instruments.metrics, this.name),
      plan,
      shadow,
      pacesEchoes: manager.pacesEchoes,
      untilShown: (outcome) => this.cache.untilShown(outcome, signal),
      untilTrusted: () => this.cache.untilTrusted(),
      doubts: () => this.cache.doubts,
    };
  }

  get #userAgent(): string {
    return `${this.#parts.manager.userAgent}/${this.name}`;
  }

  #requesters(signal: AbortSignal, writes: boolean): Pick<ClientSettings, 'requester' | 'reader'> {
    const { connection, rate, useServiceAccounts } = this.#parts.manager;
    const { serviceAccount, rateFactor = { qps: 1, burst: 1 } } = this.#parts.descriptor;
    const reader = new Requester(connection, { userAgent: this.#userAgent });
    // A token request is a write, and may create the ServiceAccount, so only a leader makes one.
    const credentials =
      useServiceAccounts && serviceAccount && writes
        ? serviceAccountCredentials(reader, serviceAccount, signal)
        : undefined;
    const ownRate = {
      perSecond: rate.perSecond * rateFactor.qps,
      burst: rate.burst * rateFactor.burst,
    };
    return {
      requester: new Requester(connection, {
        userAgent: this.#userAgent,
        rate: ownRate,
        credentials,
      }),
      reader,
    };
  }
}
