import { expect, it } from 'vitest';
import { readYamlMapping } from '../src/component.js';
import { scratchFile } from './scratch-file.js';

const MIB = 1024 * 1024;
const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');
const read = (text: string) =>
  readYamlMapping('file', scratchFile(text, 'big.yaml'), 'core').document?.toJS() as object;

it('reads a map of 60,000 keys, and finds a duplicate at its end', () => {
  const text = lines(60_000, (n) => `key${n}: ${n}`);
  expect(Object.keys(read(text))).toHaveLength(60_000);
  expect(() => read(`${text}key0: again`)).toThrow(
    'big.yaml:60001: not valid YAML (duplicate key)',
  );
});

it('reads 20,000 aliases', () => {
  const text = lines(20_000, (n) => `a${n}: &a${n} [${n}]\nb${n}: *a${n}`);
  expect(read(text)).toMatchObject({ b0: [0], b19999: [19_999] });
});

it.each<[string, () => string, string]>([
  ['opening brackets', () => '['.repeat(4 * MIB), '1: nested more than 100 deep'],
  ['closing brackets', () => ']'.repeat(4 * MIB), '1: not valid YAML'],
  ['dashes', () => '- '.repeat(2 * MIB), '1: nested more than 100 deep'],
  ['documents', () => '---\n'.repeat(MIB), 'more than 50,000 documents'],
  ['directives', () => '%TAG ! a\n'.repeat(2000), 'more than 1,000 directives'],
  ['values', () => `a: [${'a,'.repeat(MIB)}]`, 'more than 1,000,000 keys, values'],
  [
    'aliases of aliases',
    () => `a0: &a0 x\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
    'aliases repeat more than',
  ],
  [
    'aliases of a long text',
    () => `a: &a ${'x'.repeat(MIB)}\nb: [*a, *a, *a, *a, *a]`,
    '2: aliases repeat more than',
  ],
])('refuses too many %s, and names the file', (_shape, text, message) => {
  expect(() => read(text())).toThrow(new RegExp(`^--file: .*big\\.yaml:.*${message}`));
});
