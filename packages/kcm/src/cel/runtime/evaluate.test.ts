import { expect, it } from 'vitest';
import { OVERLOADS } from '../overloads.js';
import { parse } from '../parser.js';
import { evaluate } from './evaluate.js';
import { FUNCTIONS } from './functions.js';
import { Semver } from './semver.js';

// The parity suite `gated` compares the rest with upstream.
const run = (source: string) => evaluate(parse(source), new Map());

it.each([
  'lists.range(4).slice(1, 3).reverse() == [2, 1]',
  '["a", "b"].join() == "ab" && ["a", "b"].join("-") == "a-b"',
  '[2, 1, 2].distinct().sort() == [1, 2]',
  '[[1], [2, 3]].flatten() == [1, 2, 3] && [[[1]]].flatten(2) == [1]',
  '["bb", "a"].sortBy(word, size(word)) == ["a", "bb"]',
  'timestamp("2024-07-01T01:00:00Z").getHours("Europe/Paris") == 3',
  'timestamp("2024-01-01T01:00:00Z").getHours("America/St_Johns") == 21',
  'quantity("1.5Gi").asInteger() == 1610612736',
  'optional.of(null).value() == null && [null].first().hasValue()',
  'cel.bind(nothing, null, nothing == null) && optional.of(null).optMap(x, 1).hasValue()',
  `!"${'a'.repeat(200)}!".matches("^(a+)+$")`,
])('finds %s true', (source) => {
  expect(run(source)).toBe(true);
});

it.each([
  ['!later("x")', 'later is not supported'],
  ['![1].laterMacro(x, true)', 'x is not declared'],
  ['"%e".format([1.5]) != ""', '%e cannot print double'],
  ['google.protobuf.Int64Value{value: 1} != 2', 'not supported'],
  ['lists.range(2000).all(a, lists.range(2000).all(b, true)) || true', 'steps'],
  [`1${' + 1'.repeat(400)} > 0`, 'nested'],
])('gives no answer to expression %#', (source, message) => {
  expect(() => run(source)).toThrow(message);
});

it('lacks no declared function but those of the authorizer, which a device selector cannot use', () => {
  const implemented = Object.keys(FUNCTIONS).map((key) => key.split(' ').at(-1));
  const lazy = ['_?_:_', '_[_]', '_[?_]', 'or', 'orValue'];
  const missing = [...OVERLOADS]
    .filter(([name]) => !implemented.includes(name) && !lazy.includes(name))
    .map(([name, [first]]) => `${first?.instantiate().operands[0]?.name ?? ''} ${name}`);
  expect(missing.filter((each) => !each.startsWith('kubernetes.authorization.'))).toEqual([]);
});

it('orders versions', () => {
  const ordered = [
    '1.0.0-2',
    '1.0.0-11',
    '1.0.0-a',
    '1.0.0-a.1',
    '1.0.0-a.b',
    '1.0.0',
    '1.9.0',
    '1.10.0',
  ];
  for (const [i, a] of ordered.entries())
    for (const [j, b] of ordered.entries())
      expect(new Semver(a).compare(new Semver(b))).toBe(Math.sign(i - j));
});
