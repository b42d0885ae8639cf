import { once, setMaxListeners } from 'node:events';
import type { Clock } from './clock.js';

/** An AbortController whose signal any number of requests and timers may listen to. */
export function sharedAbortController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/**
 * Runs `work` with a controller that also aborts when `parent` does. Unlike `AbortSignal.any`, it
 * leaves nothing behind on a long-lived parent.
 */
export async function withChildAbort<T>(
  parent: AbortSignal,
  work: (child: AbortController) => Promise<T>,
): Promise<T> {
  parent.throwIfAborted();
  const child = sharedAbortController();
  const forward = (): void => child.abort(parent.reason);
  parent.addEventListener('abort', forward);
  try {
    return await work(child);
  } finally {
    parent.removeEventListener('abort', forward);
  }
}

/**
 * Runs `work` with a signal that aborts after `ms`, or when `parent` does. It settles only when
 * `work` does, so that must heed the signal.
 */
export function withTimeout<T>(
  clock: Clock,
  ms: number,
  parent: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return withChildAbort(parent, (child) => {
    const cancel = clock.after(ms, () => child.abort(new Error(`timed out after ${ms / 1000}s`)));
    return work(child.signal).finally(cancel);
  });
}

export async function whenAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

/** Waits for the promise, but no longer than `ms`. */
export async function waitAtMost(
  clock: Clock,
  ms: number,
  promise: Promise<unknown>,
): Promise<void> {
  await new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => resolve(undefined));
    promise.then(resolve, reject).finally(cancel);
  });
}
