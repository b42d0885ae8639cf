import type { StringMap } from '@outtree/controller-framework';

/** The labels or annotations with these set, and without those given as `undefined`. */
export function withEntries(
  map: StringMap | undefined,
  entries: Readonly<Record<string, string | undefined>>,
): StringMap {
  return Object.fromEntries(
    Object.entries({ ...map, ...entries }).filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    ),
  );
}
