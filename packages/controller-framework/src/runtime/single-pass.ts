import { mapConcurrently } from '../support/concurrency.js';
import { withChildAbort } from '../support/signals.js';
import { type Host, reconcileOnce } from './host.js';
import { queueInitialKeys } from './initial-keys.js';
import type { DefinedLoop } from './loop.js';

/** Runs each of a loop's keys once, with those that the pass itself adds, and retries nothing. */
export async function runSinglePass(
  loop: DefinedLoop,
  host: Host,
  onError: (key: string, error: unknown) => void,
): Promise<void> {
  const { settings } = loop;
  const seen = new Set<string>();
  const waiting: string[] = [];
  const queue = (loop.queue = {
    add(key: string): void {
      if (!seen.has(key)) waiting.push(key);
      seen.add(key);
    },
  });
  await withChildAbort(host.client.signal, async (pass) => {
    for (const starter of settings.starters) starter(queue, pass.signal);
    await queueInitialKeys(settings, queue, host.log, pass.signal);
    while (waiting.length > 0 && !pass.signal.aborted) {
      await mapConcurrently(waiting.splice(0), settings.workers, (key) =>
        reconcileOnce(loop, host, { key, failures: 0 }).catch((error: unknown) =>
          onError(key, error),
        ),
      );
    }
    pass.abort();
  });
}
