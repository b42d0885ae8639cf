import { RateLimiter } from '../client/rate-limiter.js';
import type { ObjectReference } from '../kinds/parts.js';
import type { Clock } from '../support/clock.js';
import { RecentMap } from '../support/recent-map.js';
import { getOrCreate } from '../values/maps.js';
import type { Occurrence } from './events.js';

const REMEMBERED_OBJECTS = 4096;
const SIMILAR_MESSAGES = 10;
const SIMILAR_WINDOW_MS = 10 * 60_000;
const PER_OBJECT = { burst: 25, perSecond: 1 / 300 };

/** Occurrences that share one Event object. */
export interface Series {
  latest: Occurrence;
  count: number;
  readonly firstAt: number;
  lastAt: number;
  /** The Event's name, once the server has it. */
  storedAs?: string;
}

interface Similar {
  readonly byMessage: Map<string, Series>;
  combined?: Series;
  lastAt: number;
}

interface History {
  readonly allowance: RateLimiter;
  readonly byReason: Map<string, Similar>;
}

/** Folds repeats into a count, many similar messages into one, and mutes a noisy object. */
export class SeriesTracker {
  readonly #clock: Clock;
  readonly #histories = new RecentMap<string, History>(REMEMBERED_OBJECTS);

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** The series that must now be written, or `undefined` if the object has had too many events. */
  record(occurrence: Occurrence): Series | undefined {
    const { type, target, reason, message } = occurrence;
    const now = this.#clock.now();
    const history = this.#histories.use(historyKey(type, target), () => ({
      allowance: new RateLimiter(PER_OBJECT, this.#clock),
      byReason: new Map(),
    }));
    if (now - (history.byReason.get(reason)?.lastAt ?? now) > SIMILAR_WINDOW_MS)
      history.byReason.delete(reason);
    const similar = getOrCreate(history.byReason, reason, () => ({
      byMessage: new Map(),
      lastAt: now,
    }));

    const start = (): Series => ({ latest: occurrence, count: 0, firstAt: now, lastAt: now });
    const combines =
      !similar.byMessage.has(message) && similar.byMessage.size >= SIMILAR_MESSAGES - 1;
    const series = combines
      ? (similar.combined ??= start())
      : getOrCreate(similar.byMessage, message, start);
    if (combines)
      series.latest = { ...occurrence, message: `(combined from similar events): ${message}` };
    series.count++;
    series.lastAt = similar.lastAt = now;
    return history.allowance.tryTake() ? series : undefined;
  }

  forget(target: ObjectReference): void {
    for (const type of ['Normal', 'Warning']) this.#histories.delete(historyKey(type, target));
  }
}

function historyKey(type: string, { kind, namespace, name, uid }: ObjectReference): string {
  return [type, kind, namespace, name, uid].join();
}
