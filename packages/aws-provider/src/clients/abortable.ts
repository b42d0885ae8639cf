import { setMaxListeners } from 'node:events';

/** Waits for work that others share, and so must go on after this caller has given up. */
export function abortable<T>(shared: Promise<T>, signal: AbortSignal): Promise<T> {
  // One call may wait for a lookup of every Node at once, which is no leak.
  setMaxListeners(0, signal);
  return new Promise<T>((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    void shared.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
