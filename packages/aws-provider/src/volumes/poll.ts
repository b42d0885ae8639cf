import { type Call, RetryLaterError } from '@outtree/cloud-provider-api';
import type { Cloud } from '../cloud.js';

const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 5000;

/** How long EC2 may take to list what it has just made. */
const VISIBLE_WITHIN_MS = 30_000;
const SETTLED_WITHIN_MS = 120_000;
const RETRY_AFTER_MS = 15_000;

type Read<T> = () => Promise<T | undefined>;

/** Resolves to `undefined` only once eventual consistency no longer explains that. */
export function whenVisible<T>(cloud: Cloud, call: Call, read: Read<T>): Promise<T | undefined> {
  return poll(cloud, call, VISIBLE_WITHIN_MS, read);
}

/** Reads until there is a result. `stuck` says, with the remedy, what it means if none comes. */
export async function whenSettled<T>(
  cloud: Cloud,
  call: Call,
  stuck: string,
  read: Read<T>,
): Promise<T> {
  const result = await poll(cloud, call, SETTLED_WITHIN_MS, read);
  if (result === undefined) throw new RetryLaterError(stuck, RETRY_AFTER_MS);
  return result;
}

async function poll<T>(
  { clock }: Cloud,
  { signal }: Call,
  patienceMs: number,
  read: Read<T>,
): Promise<T | undefined> {
  for (let waitedMs = 0; ;) {
    const result = await read();
    if (result !== undefined || waitedMs >= patienceMs) return result;
    const delayMs = Math.min(waitedMs + FIRST_DELAY_MS, MAX_DELAY_MS);
    await clock.sleep(delayMs, signal);
    waitedMs += delayMs;
  }
}
