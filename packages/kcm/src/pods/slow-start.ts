import { tryEach } from '@outtree/controller-framework';

/**
 * Works on the items in batches of 1, 2, 4 and so on, so that a refusal which would hit them all,
 * such as a full quota, costs few requests. Rejects after the first batch with a failure has ended.
 */
export async function inGrowingBatches<T>(
  items: readonly T[],
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  for (let start = 0, size = 1; start < items.length; start += size, size *= 2)
    await tryEach(items.slice(start, start + size), size, work);
}
