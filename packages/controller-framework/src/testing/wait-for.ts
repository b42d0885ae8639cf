import { setTimeout as sleep } from 'node:timers/promises';
import { unheededFailures } from './failed-starts.js';

/** When `waitFor` gives up. */
export interface WaitOptions {
  /** 60 s unless given. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

type Falsy = false | 0 | '' | null | undefined;

/** Polls until the probe gives a truthy value, and returns it. An error from the probe ends it,
 * and so does a program of `runControllers` whose `setup` has thrown, or an operator that lacks a right. */
export async function waitFor<T>(
  what: string,
  probe: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 60_000, signal }: WaitOptions = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 200)) {
    const [failure] = unheededFailures;
    const result = await probe();
    if (result) return result;
    if (failure) {
      unheededFailures.delete(failure);
      throw failure;
    }
    if (performance.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await sleep(pauseMs, undefined, { signal });
  }
}
