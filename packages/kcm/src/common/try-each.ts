import { mapConcurrently } from '@outtree/controller-framework';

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
  if (errors.length > 0) throw errors[0];
}
