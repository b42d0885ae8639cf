import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Cidr } from './cidr.js';
import { parseDuration } from './duration.js';
import { Quantity } from './quantity.js';
import { formatSelector, parseSelector } from './selector.js';

fc.configureGlobal({ seed: 1, numRuns: 2000 });

/** Text made of a grammar's own pieces gets much further into a parser than random characters. */
const textOf = (pieces: string) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(' ', ...pieces.split(' ')) },
        { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
      ),
      { maxLength: 8 },
    )
    .map((parts) => parts.join(''));

it.each<[string, string, (text: string) => unknown]>([
  ['duration', '0 1 99999999999 . - + h m s ms µs ns', parseDuration],
  [
    'quantity',
    '0 1 999 . - + e E m Ki Ei n k',
    (text) => Quantity.parse(Quantity.parse(text).toString().slice(0, 200)),
  ],
  [
    'selector',
    'a b/c 1 , = == != ! in notin ( ) < >',
    (text) => formatSelector(parseSelector(text)),
  ],
  ['CIDR', '10 0 255 256 . : :: fd00 / /8 /128 %', (text) => Cidr.parse(text).toString()],
])('reads any text as a %s, or refuses it by quoting it', (_name, pieces, parse) => {
  fc.assert(
    fc.property(textOf(pieces), (text) => {
      try {
        expect(parse(text)).not.toBeNaN();
      } catch (error) {
        expect((error as Error).message).toMatch(/^".*" is (not a|longer than)/s);
      }
    }),
  );
});

it.each([
  'a'.repeat(100_000),
  'a '.repeat(50_000),
  `a in (${' ,'.repeat(50_000)}`,
  '1'.repeat(100_000),
])('ends on long text (%#)', (text) => {
  for (const parse of [parseDuration, parseSelector, (each: string) => Quantity.parse(each)])
    expect(() => parse(`${text}?`)).toThrow('is not a');
});
