import { expect, test } from 'vitest';
import { anyText, oneOf, SectionReader } from './section-reader.js';

/** `undefined` stands for the key alone. */
function reader(...values: (string | undefined)[]) {
  const assignments = values.map((value, index) => ({ line: index + 1, key: 'KEY', value }));
  return new SectionReader({ path: 'aws.conf', text: '' }, assignments);
}

test.each([
  [[], undefined],
  [['a', 'b', 'c'], 'c'],
  [['a', ''], undefined],
])('takes the value of %j to be %s', (values, value) => {
  expect(reader(...values).value('Key', anyText)).toBe(value);
});

test.each([
  [
    ['a', 'B'],
    ['a', 'b'],
  ],
  [['a', undefined, 'b', undefined, 'A'], ['a']],
])('takes the list of %j to be %j', (values, list) => {
  expect(reader(...values).list('Key', oneOf('a', 'b'))).toEqual(list);
});

test.each([
  [true, [undefined, 'true', 'Yes', 'ON', '1']],
  [false, ['false', 'No', 'OFF', '0']],
])('takes a flag to be %s for each of %j', (flag, values) => {
  for (const value of values) expect(reader('x', 'x', value).flag('Key')).toBe(flag);
});

test.each(['maybe', '10', '01', ''])('refuses the flag %j', (value) => {
  expect(() => reader(value).flag('Key')).toThrow(
    `aws.conf:1: KEY must be true or false, not "${value}"`,
  );
});

test.each([
  [undefined, 'KEY needs a value'],
  ['c', 'KEY must be a or b, not "c"'],
])('refuses the value %j', (value, message) => {
  expect(() => reader('a', value).value('Key', oneOf('a', 'b'))).toThrow(`aws.conf:2: ${message}`);
});
