import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from '../support/logger.js';
import { keyOf } from '../values/object.js';
import type { LoopSettings } from './loop.js';
import type { Queue } from './queue.js';

const OBJECTS_A_TURN = 1000;

/** Queues the objects that a loop must look at when it starts, yielding so that the Lease is renewed. */
export async function queueInitialKeys(
  loop: LoopSettings,
  queue: Queue,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  for (const key of loop.primary?.keys() ?? []) queue.add(key);
  if (!loop.actsOnAbsence) return;
  for (const { store, onChange } of loop.triggers) {
    for (const [position, key] of store.keys().entries()) {
      if (position % OBJECTS_A_TURN === OBJECTS_A_TURN - 1) await nextTurn();
      if (signal.aborted) return;
      const object = store.get(key);
      if (!object) continue;
      try {
        onChange(undefined, object, queue);
      } catch (error) {
        log.error(error, 'A trigger failed', { object: keyOf(object) });
      }
    }
  }
}
