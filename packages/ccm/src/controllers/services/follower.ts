import type { LoadBalancers } from '@outtree/cloud-provider-api';
import {
  type Clock,
  type Context,
  getOrCreate,
  keyOf,
  type Metrics,
  type Outcome,
  requeueAfter,
  type Store,
} from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { because } from '../../cloud.js';
import type { NodeView } from '../nodes/view.js';
import { freeSeat, nextDriftCheck } from './drift-schedule.js';
import { backendsAmong } from './eligibility.js';
import { type DriftMode, heldMessage } from './holds.js';
import { serviceMetrics } from './metrics.js';
import { type Applied, isDueInFull, nextSteps } from './next-step.js';
import { concernOf } from './node-change.js';
import { attemptOf, hasMovedOn, including, type Ledger, newLedger } from './retry.js';
import { saveStatus } from './status.js';
import { awaitsEdit, type Synced, syncLoadBalancer } from './sync.js';

/** Even where there are no regular checks, a hold must lapse once its cause has gone. */
const RECHECK_HELD_MS = 5 * 60_000;

interface Settings {
  readonly cloud: LoadBalancers;
  readonly nodes: Store<NodeView>;
  readonly clock: Clock;
  readonly metrics: Metrics;
  readonly drift: DriftMode;
  readonly periodMs: number;
}

interface Followed {
  /** Decides when it is checked for drift. */
  readonly seat: number;
  labelKeys?: readonly string[];
  nodeChanges: { readonly version: number; readonly at: number };
  applied?: Applied;
}

/** Keeps load balancers in step with their Services and the Nodes, and knows how far each has got. */
export class Follower {
  readonly #settings: Settings;
  readonly #counters: ReturnType<typeof serviceMetrics>;
  readonly #followed = new Map<string, Followed>();

  constructor(settings: Settings) {
    const isOff = settings.drift === 'off' || settings.periodMs <= 0;
    this.#settings = isOff ? { ...settings, drift: 'off', periodMs: 0 } : settings;
    this.#counters = serviceMetrics(settings.metrics);
  }

  /** Returns the keys of the Services whose backends the change can alter. */
  noteNodeChange(before: NodeView | undefined, after: NodeView | undefined): string[] {
    const concerns = concernOf(before, after);
    if (!concerns) return [];
    const at = this.#settings.clock.monotonic();
    const concerned = [...this.#followed].filter(([, { labelKeys }]) => concerns(labelKeys));
    for (const [, followed] of concerned)
      followed.nodeChanges = { version: followed.nodeChanges.version + 1, at };
    return concerned.map(([key]) => key);
  }

  /** People pause a load balancer in order to edit it, so it is checked as soon as that ends. */
  notePause(key: string): void {
    const followed = this.#followed.get(key);
    if (followed?.applied && this.#settings.drift !== 'off')
      followed.applied = { ...followed.applied, mustCheck: true };
  }

  forget(key: string): void {
    this.#followed.delete(key);
  }

  async follow(cached: Service, context: Context): Promise<Outcome> {
    const { cloud, nodes, clock, drift, periodMs } = this.#settings;
    const followed = this.#entryOf(keyOf(cached));
    followed.labelKeys = cloud.nodeLabelsOf?.(cached);
    const { version: nodesVersion, at: nodesChangedAt } = followed.nodeChanges;
    const [last, now] = [followed.applied, clock.monotonic()];
    const backends = backendsAmong(nodes.list());
    const ledgers: Ledger[] = [];
    const held = (): string[] => ledgers.flatMap((ledger) => ledger.held);
    let state: Applied = { driftCheckAt: 0, ...last, service: cached };
    let repeatAfterMs: number | undefined;
    let failure: { error: unknown } | undefined;
    // A sync that breaks off may not come as far as a hold, and so cannot say that it has ended.
    let isThorough = true;
    for (const due of nextSteps(cached, last, nodesVersion, now, drift)) {
      const earlier = ledgers.flatMap(({ proposed }) => proposed);
      const step = { ...due, retry: due.retry && including(due.retry, earlier) };
      const isCheck = step.reason === 'LoadBalancerDrift';
      const ledger = newLedger();
      ledgers.push(ledger);
      const request = { step, service: state.service, backends, drift, ledger };
      const run = (): Promise<Synced> => syncLoadBalancer(cloud, request, context);
      this.#counters.countSync();
      try {
        const synced = await (step.reason === 'NodesChanged'
          ? this.#counters.timeBackends(now - nodesChangedAt, run)
          : run());
        repeatAfterMs = synced.repeatAfterMs;
        state = {
          service: synced.service,
          nodesVersion: isCheck ? state.nodesVersion : nodesVersion,
          driftCheckAt: step.backendsOnly
            ? state.driftCheckAt
            : nextDriftCheck(now, periodMs, followed.seat),
          unfinished: repeatAfterMs === undefined ? undefined : step.reason,
          mustCheck: held().length > 0,
        };
      } catch (error) {
        failure ??= { error };
        isThorough = false;
        // Repeating it in full would repair drift, so it stays due, and any check goes ahead.
        if (step.backendsOnly && drift !== 'repair') continue;
        const latest = attemptOf(ledger, awaitsEdit(error), last?.attempt);
        isThorough = latest.isStuck;
        const attempt = due.retry && !hasMovedOn(due.retry, ledger.made) ? due.retry : latest;
        state = { ...state, unfinished: step.reason, attempt };
        break;
      }
    }
    followed.applied = state;

    if (isThorough || held().length > 0) {
      const message = heldMessage(cached, held(), !isDueInFull(state, drift)) ?? null;
      await saveStatus(
        state.service,
        { held: message },
        because(context, message ? 'ChangeHeld' : 'HoldEnded'),
      );
    }
    if (failure) throw failure.error;
    if (repeatAfterMs !== undefined) return requeueAfter(repeatAfterMs);
    const untilCheck = state.driftCheckAt - clock.monotonic();
    return requeueAfter(state.mustCheck ? Math.min(untilCheck, RECHECK_HELD_MS) : untilCheck);
  }

  #entryOf(key: string): Followed {
    return getOrCreate(this.#followed, key, () => ({
      seat: freeSeat([...this.#followed.values()].map(({ seat }) => seat)),
      nodeChanges: { version: 0, at: 0 },
    }));
  }
}
