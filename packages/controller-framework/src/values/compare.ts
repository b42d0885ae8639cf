import { isRecord } from './json.js';
import { lookup } from './maps.js';

/** Judges one pair of values, and hands on the pairs of their parts. */
type Rule = (a: unknown, b: unknown, also: (a: unknown, b: unknown) => void) => boolean;

/** Equality of JSON data. Key order is ignored, and an `undefined` member is an absent one. */
export function isEqual(a: unknown, b: unknown): boolean {
  return holdsThroughout(a, b, haveSameShape);
}

/** As `isEqual`, but `null`, `[]` and `{}` also equal an absent value, as in Kubernetes. */
export function isEquivalent(a: unknown, b: unknown): boolean {
  return holdsThroughout(a, b, (x, y, also) => haveSameShape(x, y, also) || areEmpty(x, y));
}

/** Whether `actual` has all that `wanted` has. Lists must be as long, and compare in order. */
export function contains(actual: unknown, wanted: unknown): boolean {
  return holdsThroughout(actual, wanted, hasWantedShape);
}

// A stack of its own, since the API server accepts values nested deeper than ours allows.
function holdsThroughout(a: unknown, b: unknown, rule: Rule): boolean {
  const pending: unknown[] = [];
  const also = (x: unknown, y: unknown): void => {
    if (x !== y) pending.push(y, x);
  };
  also(a, b);
  while (pending.length > 0) if (!rule(pending.pop(), pending.pop(), also)) return false;
  return true;
}

const haveSameShape: Rule = (a, b, also) => {
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    a.forEach((item, index) => also(item, b[index]));
    return true;
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  for (const key of Object.keys(a)) also(a[key], lookup(b, key));
  for (const key of Object.keys(b)) if (!Object.hasOwn(a, key)) also(undefined, b[key]);
  return true;
};

const hasWantedShape: Rule = (actual, wanted, also) => {
  if (Array.isArray(wanted)) return haveSameShape(actual ?? [], wanted, also);
  if (!isRecord(wanted)) return wanted === undefined || (actual ?? null) === wanted;
  const members = actual ?? {};
  if (!isRecord(members)) return false;
  for (const key of Object.keys(wanted)) also(lookup(members, key), wanted[key]);
  return true;
};

function areEmpty(...values: unknown[]): boolean {
  return values.every((value) => {
    if (value === undefined || value === null) return true;
    if (Array.isArray(value)) return value.length === 0;
    return isRecord(value) && Object.values(value).every((member) => member === undefined);
  });
}

/** Orders by code unit, for `sort`. Unlike `localeCompare`, it is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
