/** Cancels a timer or a subscription. */
export type Cancel = () => void;

/** Time, passed in so that tests can move it. All values are milliseconds. */
export abstract class Clock {
  /** Since the epoch. It can jump. */
  abstract now(): number;
  /** Since an arbitrary start. It never jumps, so deadlines are measured on it. */
  abstract monotonic(): number;
  /** Calls back once, after a delay of any length. */
  abstract after(ms: number, callback: () => void): Cancel;

  /** Rejects with the signal's reason as soon as it aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void> {
    return untilWoken(signal, (wake) => this.after(ms, wake));
  }
}

// setTimeout fires at once when given more than this, which is 24.8 days.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

class SystemClock extends Clock {
  now(): number {
    return Date.now();
  }

  monotonic(): number {
    return performance.now();
  }

  after(ms: number, callback: () => void): Cancel {
    let timer: NodeJS.Timeout;
    const wait = (remainingMs: number): void => {
      timer =
        remainingMs > LONGEST_TIMEOUT_MS
          ? setTimeout(wait, LONGEST_TIMEOUT_MS, remainingMs - LONGEST_TIMEOUT_MS)
          : setTimeout(callback, Math.max(Math.ceil(remainingMs), 0));
    };
    wait(ms);
    return () => clearTimeout(timer);
  }
}

/**
 * The real time. A controller uses the clock of its context instead, so that a test can move it.
 */
export const systemClock: Clock = new SystemClock();

/** Resolves when `wake` is called, which must be later, and rejects when the signal aborts. */
export function untilWoken(
  signal: AbortSignal,
  subscribe: (wake: () => void) => Cancel,
): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      cancel();
      reject(signal.reason as Error);
    };
    const cancel = subscribe(() => {
      cancel();
      signal.removeEventListener('abort', abort);
      resolve();
    });
    signal.addEventListener('abort', abort, { once: true });
  });
}
