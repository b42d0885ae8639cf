import { listOf } from '../cache/indexes.js';
import type { SharedCache } from '../cache/shared-cache.js';
import { Outdated } from '../changes/gate.js';
import type { PlannedChange } from '../changes/plan-sink.js';
import { Planner } from '../changes/planner.js';
import type { Rights } from '../changes/rights.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import type { RunningController } from '../manager/running-controller.js';
import { eventsInto, type Occurrence } from '../runtime/events.js';
import { type Host, reconcileOnce } from '../runtime/host.js';
import type { Concern, DefinedLoop } from '../runtime/loop.js';
import { ReconcileError } from '../runtime/outcome.js';
import { runSinglePass } from '../runtime/single-pass.js';
import type { Wait } from '../runtime/waits.js';
import { isHeld, messageOf } from '../support/errors.js';
import { waitAtMost } from '../support/signals.js';
import { getOrCreate } from '../values/maps.js';
import { type KubeObject, keyOf } from '../values/object.js';
import { type Gaps, isRefusedRead } from './gaps.js';

const SYNC_CHECK_MS = 50;

/** What one reconcile did and said. */
export interface Performance {
  readonly changes: PlannedChange[];
  readonly waits: Wait[];
  readonly warnings: Occurrence[];
}

/** Runs single keys of one controller into a plan, and starts its watches when first needed. */
export class Rehearsal {
  readonly #performances = new Map<string, Promise<Performance>>();
  readonly #passes = new Map<DefinedLoop, Promise<unknown>>();
  #isAble: Promise<boolean | undefined> | undefined;

  constructor(
    readonly controller: RunningController,
    private readonly cache: SharedCache,
    private readonly rights: Rights,
    private readonly gaps: Gaps,
  ) {}

  /** Runs the keys that decide about the object. There are none if the controller does not have it. */
  async about(kind: Kind, object: KubeObject): Promise<Performance[]> {
    const performances: Performance[] = [];
    for (const [position, loop] of this.controller.loops.entries()) {
      const concerns = concernsOf(loop).filter(
        (each) => (!each.kind || isSameKind(each.kind, kind)) && (each.when?.(object) ?? true),
      );
      if (concerns.length === 0 || !(await (this.#isAble ??= this.#start()))) continue;
      await this.#runLoopsBefore(position);
      const keys = concerns.flatMap((each) =>
        listOf(each.keysOf ? each.keysOf(object) : keyOf(object)),
      );
      for (const key of new Set(keys))
        performances.push(
          await getOrCreate(this.#performances, `${position} ${key}`, () => this.#run(loop, key)),
        );
    }
    return performances;
  }

  async #start(): Promise<boolean> {
    const { cache: own, name } = this.controller;
    this.cache.start(own.watches);
    const isSynced = await this.gaps.attempt(`the lists of ${name}`, async (signal) => {
      const progress = { isSettled: false };
      const settled = own.settled().then(() => (progress.isSettled = true));
      while (!progress.isSettled && !this.#noteFailingWatches()) {
        signal.throwIfAborted();
        await waitAtMost(this.gaps.clock, SYNC_CHECK_MS, settled);
      }
      return progress.isSettled;
    });
    return isSynced === true && own.unserved.length === 0;
  }

  #noteFailingWatches(): boolean {
    const failing = this.controller.cache.watches.filter(
      ({ lastError, isUnserved, mirror }) => lastError && !isUnserved && !mirror.filled,
    );
    for (const { kind, lastError = '' } of failing) this.gaps.note(resourceName(kind), lastError);
    return failing.length > 0;
  }

  /** As in a plan, a loop may build on an earlier one that is about no object, such as discovery. */
  async #runLoopsBefore(position: number): Promise<void> {
    const { loops, name } = this.controller;
    for (const loop of loops.slice(0, position).filter((each) => concernsOf(each).length === 0)) {
      await getOrCreate(this.#passes, loop, async () => {
        await this.gaps.attempt(name, (signal) =>
          runSinglePass(loop, this.#host(signal, silence()), () => undefined),
        );
        this.#noteFailingWatches();
      });
    }
  }

  async #run(loop: DefinedLoop, key: string): Promise<Performance> {
    const performance = silence();
    const { waits } = performance;
    // A refusal of our own identity says nothing of what the manager would meet.
    const onWait = (wait: Wait): void => {
      if (isRefusedRead(wait.message)) this.gaps.note(this.controller.name, wait.message);
      else waits.push(wait);
    };
    await this.gaps.attempt(this.controller.name, async (signal) => {
      try {
        await reconcileOnce(loop, this.#host(signal, performance), { key, failures: 0, onWait });
      } catch (error) {
        const message = messageOf(error);
        if (signal.aborted || error instanceof Outdated) throw error;
        const reason = error instanceof ReconcileError ? error.reason : 'ReconcileFailed';
        if (!isHeld(error) && !isToldBy(waits, { reason, message })) onWait({ reason, message });
      }
    });
    return performance;
  }

  #host(signal: AbortSignal, { changes, warnings }: Performance): Host {
    const events = eventsInto((event) => {
      if (event.type === 'Warning' && !isRefusedRead(event.message)) warnings.push(event);
    });
    const plan = new Planner(this.rights, {
      list: (change) => changes.push(change),
      warn: () => undefined,
    });
    return this.controller.host(signal, events, { plan });
  }
}

export function concernsOf({
  settings: { primary, concerns = [] },
}: DefinedLoop): readonly Concern[] {
  if (!primary || concerns.some(({ kind }) => kind && isSameKind(kind, primary.kind)))
    return concerns;
  const keysOf = (object: KubeObject): string | undefined =>
    primary.get(keyOf(object)) && keyOf(object);
  return [{ kind: primary.kind, keysOf }, ...concerns];
}

export function isSameKind(a: Kind, b: Kind): boolean {
  return a.plural === b.plural && a.group === b.group;
}

/** Whether one of the waits already says this. */
export function isToldBy(
  waits: readonly Wait[],
  { reason, message }: Pick<Wait, 'reason' | 'message'>,
): boolean {
  return waits.some((wait) => wait.reason === reason || wait.message.includes(message));
}

function silence(): Performance {
  return { changes: [], waits: [], warnings: [] };
}
