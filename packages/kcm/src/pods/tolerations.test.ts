import fc from 'fast-check';
import { expect, it } from 'vitest';
import { firstTolerating, tolerates } from './tolerations.js';

const word = fc.constantFrom('a', 'b');
const optional = fc.constantFrom('a', 'b', undefined);
const value = fc.constantFrom('a', '1', '2', undefined);
const operator = fc.constantFrom('Exists', 'Equal', 'Gt', 'Lt', 'Unheard', undefined);

it.each([
  ['Gt', '900', '950', true],
  ['Gt', '900', '1000', true],
  ['Gt', '900', '900', false],
  ['Gt', '900', '90', false],
  ['Gt', '-1', '0', true],
  ['Lt', '900', '90', true],
  ['Lt', '900', '900', false],
  ['Lt', '900', '950', false],
  ['Gt', '9007199254740992', '9007199254740993', true],
  ['Gt', '1', '9223372036854775808', false],
  ['Gt', '1', '02', false],
  ['Gt', '+1', '2', false],
  ['Gt', '1', '1.5', false],
  ['Lt', '1', undefined, false],
  ['Lt', 'many', '1', false],
  ['Unheard', '1', '2', true],
  ['', '1', '2', false],
])('whether %j %s tolerates the value %s: %s', (operator, value, level, expected) => {
  const taint = { key: 'sla', value: level, effect: 'NoExecute' };
  expect(tolerates({ key: 'sla', operator, value }, taint)).toBe(expected);
  expect(tolerates({ key: 'other', operator, value }, taint)).toBe(false);
  expect(tolerates({ key: 'sla', operator, value, effect: 'NoSchedule' }, taint)).toBe(false);
});

it('finds the toleration that a search in order finds', () => {
  fc.assert(
    fc.property(
      fc.option(fc.array(fc.record({ key: optional, effect: optional, value, operator })), {
        nil: undefined,
      }),
      fc.record({ key: word, effect: word, value }),
      (tolerations, taint) => {
        expect(firstTolerating(tolerations, taint)).toBe(
          tolerations?.find((each) => tolerates(each, taint)),
        );
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
