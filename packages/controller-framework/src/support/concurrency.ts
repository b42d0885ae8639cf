import { isHeld } from './errors.js';

/**
 * Maps at most `limit` items at a time. After a failure it starts no more, and rejects only once
 * the running ones have ended, so that no write outlives the reconcile that made it.
 */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const errors: unknown[] = [];
  const remaining = items.entries();
  const worker = async (): Promise<void> => {
    for (const [position, item] of remaining) {
      if (errors.length > 0) return;
      try {
        results[position] = await work(item);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, worker));
  if (errors.length > 0) throw firstFailure(errors);
  return results;
}

/** Tries every item, `limit` at a time, and rejects with the first failure only when all have ended. */
export async function tryEach<T>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const errors: unknown[] = [];
  await mapConcurrently(items, limit, (item) =>
    work(item).catch((error: unknown) => errors.push(error)),
  );
  if (errors.length > 0) throw firstFailure(errors);
}

/** A hold is reported already and is not retried soon, so it must not hide a failure. */
function firstFailure(errors: readonly unknown[]): unknown {
  return errors.find((error) => !isHeld(error)) ?? errors[0];
}
