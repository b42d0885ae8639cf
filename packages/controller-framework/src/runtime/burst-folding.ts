import type { Clock } from '../support/clock.js';
import type { Queue } from './queue.js';

const MEMORY_MS = 1000;
/** This many triggers within about a second are an ordinary change, and wait for nothing. */
const FREE_TRIGGERS = 20;
const DELAY_PER_TRIGGER_MS = 20;
const MAX_DELAY_MS = 1000;

/** Delays triggers in proportion to how many have just come, so that a burst becomes one run. */
export function foldingBursts(queue: Queue, clock: Clock): Queue {
  let recent = 0;
  let countedAt = 0;
  return {
    add(key, delayMs = 0) {
      const now = clock.monotonic();
      recent = 1 + recent * Math.exp((countedAt - now) / MEMORY_MS);
      countedAt = now;
      queue.add(
        key,
        Math.max(delayMs, Math.min((recent - FREE_TRIGGERS) * DELAY_PER_TRIGGER_MS, MAX_DELAY_MS)),
      );
    },
  };
}
