// Lists, sets and optionals.
import { MAX_STEPS } from '../limits.js';
import { add } from './standard.js';
import {
  Boxed,
  compare,
  Dictionary,
  equal,
  fail,
  type Functions,
  isList,
  numberIn,
  type Optional,
  optional,
  type Value,
} from './values.js';

type List = readonly Value[];

const includes = (list: List, item: Value): boolean => list.some((each) => equal(each, item));
const covers = (a: List, b: List): boolean => b.every((item) => includes(a, item));
const unwrap = (list: readonly Optional[]): List => list.flatMap(({ value }) => value);
const extreme = (sign: number) => (list: List) =>
  list.length > 0
    ? list.reduce((best, item) => (compare(item, best) * sign > 0 ? item : best))
    : fail('the list is empty');

function isZero(value: Value): boolean {
  if (value instanceof Dictionary) return value.value.size === 0;
  if (value instanceof Boxed && value.type === 'duration') return value.value === 0n;
  return value instanceof Buffer || isList(value)
    ? value.length === 0
    : !(numberIn(value) ?? value) && !Number.isNaN(value);
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0n) return fail('the depth is negative');
  return list.flatMap((item) => (isList(item) && depth > 0n ? flatten(item, depth - 1n) : [item]));
}

export const COLLECTIONS: Functions = {
  size: (items: List | Buffer) => BigInt(items.length),
  'map size': ({ value }: Dictionary) => BigInt(value.size),
  'list indexOf': (list: List, item: Value) => BigInt(list.findIndex((each) => equal(each, item))),
  'list lastIndexOf': (list: List, item: Value) =>
    BigInt(list.findLastIndex((each) => equal(each, item))),
  isSorted: (list: List) => list.every((item, at) => compare(list[at - 1] ?? item, item) <= 0),
  min: extreme(-1),
  max: extreme(1),
  sum: (list: List) => (list.length > 0 ? list.reduce(add) : 0n),
  slice: (list: List, start: bigint, end: bigint) =>
    start >= 0n && start <= end && end <= list.length
      ? list.slice(Number(start), Number(end))
      : fail('the slice is out of range'),
  distinct: (list: List) => list.filter((item, at) => !includes(list.slice(0, at), item)),
  reverse: (list: List) => list.toReversed(),
  sort: (list: List) => list.toSorted(compare),
  flatten,
  'lists.range': (length: bigint) =>
    length <= MAX_STEPS
      ? Array.from({ length: Number(length) }, (_, at) => BigInt(at))
      : fail(`a range has at most ${MAX_STEPS} items`),

  'sets.contains': covers,
  'sets.equivalent': (a: List, b: List) => covers(a, b) && covers(b, a),
  'sets.intersects': (a: List, b: List) => a.some((item) => includes(b, item)),

  'optional.of': optional,
  'optional.none': () => optional(undefined),
  'optional.ofNonZeroValue': (value: Value) => optional(isZero(value) ? undefined : value),
  'optional.unwrap': unwrap,
  unwrapOpt: unwrap,
  first: (list: List) => optional(list[0]),
  last: (list: List) => optional(list.at(-1)),
  hasValue: ({ value }: Optional) => value.length > 0,
  value: ({ value }: Optional) =>
    value.length > 0 ? (value[0] ?? null) : fail('the optional is empty'),
};
