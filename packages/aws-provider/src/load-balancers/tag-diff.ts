import { createHash } from 'node:crypto';
import type { Tags } from '../tags.js';

export interface TagDiff {
  readonly add: Tags;
  readonly remove: string[];
}

/** The keys, in a form short enough for 50 of them to fit one tag's value. */
export function journalOf(keys: readonly string[]): string {
  return keys.map(keyHash).join(' ');
}

/**
 * A tag is removed only if it was wanted before, or is in the journal of an unfinished removal: any
 * other may be someone else's.
 */
export function diffTags(
  actual: Tags,
  wanted: Tags,
  previous: Tags | undefined,
  journal: string | undefined,
): TagDiff {
  const dropped = new Set(journal?.split(' '));
  if (previous) for (const key of previous.keys()) dropped.add(keyHash(key));
  return {
    add: new Map([...wanted].filter(([key, value]) => actual.get(key) !== value)),
    remove: [...actual.keys()].filter((key) => !wanted.has(key) && dropped.has(keyHash(key))),
  };
}

function keyHash(key: string): string {
  return createHash('sha256').update(key).digest('base64url').slice(0, 4);
}
