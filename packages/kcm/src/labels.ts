import type { KubeObject, StringMap } from '@outtree/controller-framework';

type Entries = Readonly<Record<string, string | undefined>>;

/** The labels or annotations with these set, and without those given as `undefined`. */
export function withEntries(map: StringMap | undefined, entries: Entries): StringMap {
  return Object.fromEntries(
    Object.entries({ ...map, ...entries }).filter(
      (entry): entry is [string, string] => entry[1] !== undefined,
    ),
  );
}

export function withAnnotations<T extends KubeObject>(object: T, entries: Entries): T {
  const annotations = withEntries(object.metadata.annotations, entries);
  return { ...object, metadata: { ...object.metadata, annotations } };
}
