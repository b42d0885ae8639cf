import { isRecord } from './json.js';
import { lookup } from './maps.js';

/** Equality of JSON data. Key order is ignored, and an `undefined` member is an absent one. */
export function isEqual(a: unknown, b: unknown): boolean {
  return compare(a, b, false);
}

/** As `isEqual`, but `null`, `[]` and `{}` also equal an absent value, as in Kubernetes. */
export function isEquivalent(a: unknown, b: unknown): boolean {
  return compare(a, b, true);
}

/** Whether `actual` has all that `wanted` has. Lists must be as long, and compare in order. */
export function contains(actual: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true;
  if (Array.isArray(wanted)) {
    const items: unknown = actual ?? [];
    return (
      Array.isArray(items) &&
      items.length === wanted.length &&
      wanted.every((item, index) => contains(items[index], item))
    );
  }
  if (!isRecord(wanted)) return (actual ?? null) === wanted;
  const members = actual ?? {};
  return (
    isRecord(members) &&
    Object.entries(wanted).every(([key, member]) => contains(lookup(members, key), member))
  );
}

function compare(a: unknown, b: unknown, emptyIsAbsent: boolean): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return (
      a.length === b.length && a.every((item, index) => compare(item, b[index], emptyIsAbsent))
    );
  }
  if (isRecord(a) && isRecord(b)) {
    return (
      Object.keys(a).every((key) => compare(a[key], lookup(b, key), emptyIsAbsent)) &&
      Object.keys(b).every(
        (key) => Object.hasOwn(a, key) || compare(undefined, b[key], emptyIsAbsent),
      )
    );
  }
  return emptyIsAbsent && isEmpty(a) && isEmpty(b);
}

function isEmpty(value: unknown): boolean {
  if (value === undefined || value === null) return true;
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) && Object.values(value).every((member) => member === undefined);
}

/** Orders by code unit, for `sort`. Unlike `localeCompare`, it is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
