// This entry point imports nothing else of the framework, so that a program can load it first.
import { constants } from 'node:os';

let stopping: AbortController | undefined;

/**
 * Aborts at this process's first SIGTERM or SIGINT from now on, and a second one ends the process.
 * As pid 1, Node loses a signal that has no handler, so call it before importing much. From now on
 * SIGUSR1 and SIGUSR2 are ignored.
 */
export function stopSignal(): AbortSignal {
  if (stopping) return stopping.signal;
  const stop = (stopping = new AbortController());
  // Node would open its debugger to anyone at the one, and die of the other. Go ignores both.
  for (const name of ['SIGUSR1', 'SIGUSR2']) process.on(name, () => undefined);
  for (const name of ['SIGTERM', 'SIGINT'] as const) {
    process.on(name, () => {
      if (stop.signal.aborted) process.exit(128 + constants.signals[name]);
      stop.abort(new Error(`stopped by ${name}`));
    });
  }
  return stop.signal;
}
