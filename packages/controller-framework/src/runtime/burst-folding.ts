import type { Clock } from '../support/clock.js';
import { RecentMap } from '../support/recent-map.js';
import type { Queue } from './queue.js';

const MAX_DELAY_MS = 1000;
const REMEMBERED_KEYS = 1000;

/** A delay that grows with the triggers of about the last `memoryMs`, once `free` have come. */
interface Ramp {
  readonly memoryMs: number;
  readonly free: number;
  readonly msPerTrigger: number;
}

/** More than an ordinary change: every key waits. */
const BURST: Ramp = { memoryMs: 1000, free: 20, msPerTrigger: 20 };
/** As the default rate limit makes of a burst: only a key that has just run waits. */
const TRICKLE: Ramp = { memoryMs: 5000, free: 50, msPerTrigger: 40 };

/** Delays triggers in proportion to how many have just come, so that many become one run. */
export function foldingBursts(queue: Queue, clock: Clock): Queue {
  const [burstDelay, trickleGap] = [counting(BURST), counting(TRICKLE)];
  const dueAt = new RecentMap<string, number>(REMEMBERED_KEYS);
  return {
    add(key, askedMs = 0, options) {
      if (options?.urgent) {
        queue.add(key, askedMs);
        return;
      }
      const now = clock.monotonic();
      const [previous = -Infinity, gapMs] = [dueAt.get(key), trickleGap(now)];
      const spacedAt = previous > now ? previous : previous + gapMs;
      const delayMs = Math.max(burstDelay(now), Math.min(spacedAt - now, gapMs));
      dueAt.set(key, previous > now ? Math.min(previous, now + delayMs) : now + delayMs);
      queue.add(key, Math.max(askedMs, delayMs));
    },
  };
}

function counting({ memoryMs, free, msPerTrigger }: Ramp): (now: number) => number {
  let recent = 0;
  let countedAt = 0;
  return (now) => {
    recent = 1 + recent * Math.exp((countedAt - now) / memoryMs);
    countedAt = now;
    return Math.min(Math.max(recent - free, 0) * msPerTrigger, MAX_DELAY_MS);
  };
}
