import { expect, test } from 'vitest';
import { count, flag, identifier, listOf, objectOf, optional, stringMap, text } from './shape.js';

const shapes = {
  text,
  identifier,
  flag,
  count,
  stringMap,
  optional: optional(flag),
  list: listOf(flag),
  object: objectOf({ key: flag }),
};

test.each<[keyof typeof shapes, unknown[], unknown[], string]>([
  ['text', ['', 'a'], [1], ': must be a string'],
  ['text', [], [undefined, null], ': is required'],
  ['identifier', ['a'], ['', 1], ': must be a non-empty string'],
  ['flag', [true, false], ['true', 0], ': must be true or false'],
  [
    'count',
    [0, 2 ** 31 - 1],
    [-1, 2 ** 31, 0.5, '1'],
    ': must be a whole number from 0 to 2147483647',
  ],
  ['optional', [undefined, null, true], [0], ': must be true or false'],
  ['list', [[]], [{}], ': must be a list'],
  ['list', [[true]], [[true, 0]], '[1]: must be true or false'],
  ['object', [], [[], 'a'], ': must be an object'],
  ['object', [{ key: true, other: 1 }], [{}], '.key: is required'],
  ['stringMap', [{}], [['a']], ': must be an object'],
  ['stringMap', [{ a: '', b: null }], [{ a: 1 }], '[a]: must be a string'],
])('%s takes %j, and refuses %j', (name, good, bad, problem) => {
  for (const value of good) expect(() => shapes[name](value, 'field')).not.toThrow();
  for (const value of bad) expect(() => shapes[name](value, 'field')).toThrow(`field${problem}`);
});
