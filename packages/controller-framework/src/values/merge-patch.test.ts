import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isEqual } from './compare.js';
import { applyMergePatch, mergePatchBetween } from './merge-patch.js';

it('turns JSON into other JSON by the merge patch between them', () => {
  const key = fc.constantFrom('a', 'b', '__proto__', 'constructor');
  const record = <T>(value: fc.Arbitrary<T>) =>
    fc.array(fc.tuple(key, value)).map((entries) => Object.fromEntries(entries));
  const data = record(fc.oneof(fc.nat(2), fc.array(fc.nat(1)), record(fc.nat(2))));
  fc.assert(
    fc.property(data, data, (before, after) =>
      isEqual(applyMergePatch(before, mergePatchBetween(before, after) ?? {}), after),
    ),
    { seed: 1, numRuns: 300 },
  );
});

it.each<[object, object, unknown]>([
  [{ a: { b: [1] } }, { a: { b: [1] } }, undefined],
  [{ a: { b: 1, c: 2 }, d: 3 }, { a: { b: 1, c: 4 }, d: 3 }, { a: { c: 4 } }],
  [{ a: 1, b: 2 }, { b: 2 }, { a: null }],
])('patches only what differs between %j and %j', (before, after, patch) => {
  expect(mergePatchBetween(before, after)).toStrictEqual(patch);
});

it('leaves alone what a patch leaves undefined', () => {
  expect(applyMergePatch({ a: 1 }, { a: undefined })).toEqual({ a: 1 });
});

it('reaches the bottom of any nesting', () => {
  const nested = (leaf: number) =>
    JSON.parse(`${'{"a":'.repeat(20_000)}${leaf}${'}'.repeat(20_000)}`) as object;
  const patched = applyMergePatch(nested(1), mergePatchBetween(nested(1), nested(2)));
  expect(isEqual(patched, nested(2))).toBe(true);
});
