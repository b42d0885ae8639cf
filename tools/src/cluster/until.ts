import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '@outtree/controller-framework/testing';

const TIMEOUT_MS = 240_000;
const PAUSE_MS = 300;

/** `waitFor`, with the patience of real kubelets, and at a pace that leaves them the processor. */
export function until<T>(
  what: string,
  probe: () => Promise<T | false | 0 | '' | null | undefined>,
): Promise<T> {
  return waitFor<T>(what, async () => (await probe()) || sleep(PAUSE_MS, undefined), {
    timeoutMs: TIMEOUT_MS,
  });
}
