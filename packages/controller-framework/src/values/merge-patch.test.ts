import fc from 'fast-check';
import { describe, it } from 'vitest';
import { isEqual } from './compare.js';
import { applyMergePatch, mergePatchBetween } from './merge-patch.js';

fc.configureGlobal({ seed: 1, numRuns: 300 });

describe('JSON', () => {
  it('is turned into other JSON by the merge patch between them', () => {
    const key = fc.constantFrom('a', 'b', '__proto__', 'constructor');
    const record = <T>(value: fc.Arbitrary<T>) =>
      fc.array(fc.tuple(key, value)).map((entries) => Object.fromEntries(entries));
    const data = record(fc.oneof(fc.nat(2), fc.array(fc.nat(1)), record(fc.nat(2))));
    fc.assert(
      fc.property(data, data, (before, after) =>
        isEqual(applyMergePatch(before, mergePatchBetween(before, after) ?? {}), after),
      ),
    );
  });
});
