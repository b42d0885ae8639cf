import { expect, it } from 'vitest';
import { type Document, parseAllDocuments } from 'yaml';
import { parseYaml } from './yaml-file-parser.js';

const OPTIONS = { schema: 'core', merge: true } as const;

function read(text: string) {
  const { documents, problem, lineAt } = parseYaml(text, OPTIONS);
  return problem
    ? `${lineAt(problem.offset)}: ${problem.message}`
    : documents.map((document): unknown => document.toJS());
}

it.each([
  'a: 1\n---\n---\n[b, {c: d}]\n',
  'a: &x 1\nb: *x\nc: &x 2\nd: *x\n',
  'a: &x {b: &y [1]}\nc: [*x, *y]\n',
  'a: {<<: &x {b: 1}, c: 2}\nd: *x\ne: {<<: [*x, {f: 3}], b: 4}\n',
  'a: &k b\n*k : c\n',
  '1: a\n"1": b\n.nan: c\n.NaN: d\n',
  'a: {b: 1}\nb: {b: 1}\nc: [d: 1, d: 2]\n',
  'a: !local b\n',
])('reads %j as the library does', (text) => {
  const expected: Document.Parsed[] = parseAllDocuments(text, OPTIONS);
  expect(expected.flatMap(({ errors }) => errors)).toEqual([]);
  expect(read(text)).toEqual(expected.map((document): unknown => document.toJS()));
});

it.each([
  ['a: 1\nb: 2\n"a": 3\n', '3: not valid YAML (duplicate key)'],
  ['a:\r  - {b: 1,\r\n     b: 2}\r', '3: not valid YAML (duplicate key)'],
  ['0x10: a\n16: b\n', '2: not valid YAML (duplicate key)'],
  ['a: &x 1\n---\nb: *x\n', '3: not valid YAML (an alias without an anchor)'],
  ['a: 1\nb: {{ c }}\n', '2: not valid YAML (a key that is not text)'],
  ['a: &x [1]\n*x : 2\n', '2: not valid YAML (a key that is not text)'],
  ['a: 1\n]\n]\n', '2: not valid YAML (unexpected token)'],
  ['a:\n  b:\n    c: "\\q"\n    d: "\\q"\n', '3: not valid YAML (bad dq escape)'],
  ['\na: &x [*x]\n', '2: nested more than 100 deep'],
  ['\na: &x {<<: *x}\n', '2: nested more than 100 deep'],
])('refuses %j', (text, message) => {
  expect(read(text)).toBe(message);
});

it('gives the documents before a mistake', () => {
  for (const mistake of ['b: "', 'b: 1\nb: 2', '['.repeat(200)])
    expect(parseYaml(`a: 1\n---\na: 2\n---\n${mistake}`, OPTIONS).documents).toHaveLength(2);
});

it.each<[string, (depth: number) => string]>([
  ['brackets', (depth) => `${'['.repeat(depth)}a${']'.repeat(depth)}`],
  ['dashes', (depth) => `${'- '.repeat(depth)}a`],
  [
    'indentation',
    (depth) => Array.from({ length: depth }, (_, n) => `${' '.repeat(n)}a:\n`).join(''),
  ],
  ['an alias', (depth) => `- &x [[a]]\n${'- '.repeat(depth - 2)}*x`],
])('allows 100 levels of %s, and no more', (_shape, nested) => {
  expect(read(nested(100))).toBeInstanceOf(Array);
  expect(read(nested(101))).toMatch(/^\d+: nested more than 100 deep$/);
});
