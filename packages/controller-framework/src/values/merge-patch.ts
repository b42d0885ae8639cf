import { isEqual } from './compare.js';
import { isRecord } from './json.js';
import { lookup } from './maps.js';
import { type Call, recurse } from './recursion.js';

/** A JSON merge patch (RFC 7386) for a `T`: `null` removes a member, and lists are replaced. */
export type MergePatch<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [K in keyof T]?: MergePatch<T[K]> | null }
    : T;

/**
 * The patch that turns `before` into `after`, or `undefined` when they are equal. It cannot set a
 * field to `null`, since that removes it.
 */
export function mergePatchBetween<T extends object>(
  before: T,
  after: T,
): MergePatch<T> | undefined {
  return recurse(difference(before, after)) as MergePatch<T> | undefined;
}

function* difference(before: unknown, after: unknown): Call<unknown> {
  if (!isRecord(before) || !isRecord(after))
    return isEqual(before, after) ? undefined : (after ?? null);
  const changed: [string, unknown][] = [];
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const change = yield difference(lookup(before, key), lookup(after, key));
    if (change !== undefined) changed.push([key, change]);
  }
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

/** Returns the patched copy, and leaves both arguments as they are. */
export function applyMergePatch(target: unknown, patch: unknown): unknown {
  return recurse(patched(target, patch));
}

function* patched(target: unknown, patch: unknown): Call<unknown> {
  if (!isRecord(patch)) return patch;
  const members = new Map(isRecord(target) ? Object.entries(target) : []);
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) members.delete(key);
    else if (change !== undefined) members.set(key, yield patched(members.get(key), change));
  }
  return Object.fromEntries(members);
}
