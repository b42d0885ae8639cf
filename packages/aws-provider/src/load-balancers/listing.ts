import { Batcher, type Read } from '../clients/batcher.js';
import type { Clock } from '../clock.js';

/** Gives a list that was read after the time `since`: the last one if it was, or else a new one. */
export type Listing<Item> = (since: number, signal: AbortSignal) => Promise<readonly Item[]>;

export function listing<Item>(clock: Clock, list: Read<Item[]>): Listing<Item> {
  let last = { startedAt: -Infinity, items: [] as Item[] };
  const isNewerThan = (since: number): boolean => last.startedAt > since;
  async function read(sinces: number[], signal: AbortSignal): Promise<Item[]> {
    // A list that was still on its way when they asked may have served them all meanwhile.
    if (!sinces.every(isNewerThan)) {
      const startedAt = clock.monotonic();
      last = { startedAt, items: await list(signal) };
    }
    return last.items;
  }
  const batcher = new Batcher(clock, read, Infinity);
  return async (since, signal) => (isNewerThan(since) ? last.items : batcher.join(since, signal));
}
