import fc from 'fast-check';
import { expect, it } from 'vitest';
import { firstTolerating, tolerates } from './tolerations.js';

const word = fc.constantFrom('a', 'b');
const optional = fc.constantFrom('a', 'b', undefined);
const operator = fc.constantFrom('Exists', 'Equal', undefined);

it('finds the toleration that a search in order finds', () => {
  fc.assert(
    fc.property(
      fc.option(
        fc.array(fc.record({ key: optional, effect: optional, value: optional, operator })),
        { nil: undefined },
      ),
      fc.record({ key: word, effect: word, value: optional }),
      (tolerations, taint) => {
        expect(firstTolerating(tolerations, taint)).toBe(
          tolerations?.find((each) => tolerates(each, taint)),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
