import { expect, test } from 'vitest';
import { flagValues } from './flags.js';

const flags = { size: { help: '', default: 3 }, fast: { help: '', default: true } };

test.each([
  [undefined, { size: 3, fast: true }],
  [
    { size: 0, other: 'x' },
    { size: 0, fast: true },
  ],
  [{ fast: false }, { size: 3, fast: false }],
])('the values of %j', (given, expected) => {
  expect(flagValues(flags, { flags: given })).toEqual(expected);
});
