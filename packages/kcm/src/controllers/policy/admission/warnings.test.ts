import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { KindSchema } from './schema-types.js';
import { findWarnings } from './warnings.js';

const tree: KindSchema = {
  root: { $ref: '#/components/schemas/Tree' },
  components: {
    Tree: {
      type: 'object',
      properties: {
        height: { type: 'integer' },
        branches: { type: 'array', items: { allOf: [{ $ref: '#/components/schemas/Tree' }] } },
      },
    },
  },
};

const warningsFor = (...expressions: string[]) =>
  findWarnings(
    { validations: expressions.map((expression) => ({ expression })) },
    { objects: new Map([['Tree', tree]]) },
  );
const warningFor = async (expression: string) => (await warningsFor(expression))[0]?.warning ?? '';

test('marks the place of an error, also in a schema that refers to itself', async () => {
  expect(await warningsFor('true', "true &&\nobject.branches[0].branches[0].height > '1'")).toEqual(
    [
      {
        fieldRef: 'spec.validations[1].expression',
        warning: [
          "Tree: ERROR: <input>:2:39: found no matching overload for '_>_' applied to '(int, string)'",
          " | object.branches[0].branches[0].height > '1'",
          ` | ${'.'.repeat(38)}^`,
          '',
        ].join('\n'),
      },
    ],
  );
});

test('trusts a function of a later version, and still checks its arguments', async () => {
  expect(await warningFor('later.thing(object.height).anything() > 1')).toBe('');
  expect(await warningFor('later(object.width)')).toContain("undefined field 'width'");
});

test('knows the list functions that only a stored policy may use', async () => {
  const heights = 'object.branches.sortBy(b, b.height).slice(0, 2).map(b, b.height)';
  expect(await warningFor(`[${heights}].flatten().sort().distinct() == lists.range(2)`)).toBe('');
  expect(await warningFor(`${heights}.reverse()[0] == 'a'`)).toContain('(int, string)');
});

test.each([
  ['longer than 100000', `'${'a'.repeat(100_000)}' == ''`],
  ['nested more than 300', `${'('.repeat(301)}true${')'.repeat(301)}`],
  ['nested more than 300', `${'['.repeat(40_000)}${']'.repeat(40_000)}`],
  ['nested more than 300', `${'!-'.repeat(40_000)}1`],
  ['nested more than 300', `1${' + 1'.repeat(20_000)}`],
  ['types are too large', `[1]${'.map(a, {a: a})'.repeat(60)}`],
  ['unexpected "@" at character 3', '1 @ 2'],
  ['unexpected end', 'object.height >'],
])('says that it did not check an expression: %s', async (reason, expression) => {
  expect(await warningFor(expression)).toMatch(new RegExp(`^Tree: not checked: .*${reason}`));
});

test.each([
  ['a long chain of conditions', `true${' && object.height > 1'.repeat(4000)}`],
  ['a long string', `'${'\\n'.repeat(49_000)}' == ''`],
  ['deep brackets', `${'['.repeat(299)}${']'.repeat(299)}`],
])('checks %s within the limits', async (_name, expression) => {
  expect(await warningFor(expression)).toBe('');
});

test('keeps the warnings of a huge policy small enough to store', async () => {
  const warnings = await warningsFor(
    ...Array<string>(20).fill(`${'object.a || '.repeat(999)}true`),
  );
  expect(warnings).toHaveLength(20);
  expect(JSON.stringify(warnings).length).toBeLessThan(250_000);
  expect(warnings[19]?.warning).toContain("undefined field 'a'");
});

test('ends without throwing for any run of tokens', async () => {
  const words = `object .height .branches .?height [ ] [? ( ) { } , : ? + == && ! 1 'a' null x [] {}
    .all(x, .map(x, .optMap(x, has( .format( in`.split(/\s+/);
  const expressions = fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 9 });
  await fc.assert(
    fc.asyncProperty(expressions, async (tokens) => {
      expect(await warningFor(tokens.join(' '))).toMatch(/^$|^Tree: (ERROR|not checked)/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
