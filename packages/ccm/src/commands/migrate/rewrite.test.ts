import { expect, it } from 'vitest';
import { rewrite } from './rewrite.js';

const rewritten = (text: string, change: object) =>
  rewrite({ name: 'in.yaml', text }, (value) => ({ ...(value as object), ...change }));
const LONG = 'word '.repeat(30).trim();

it.each([
  ['nothing to change', 'a:   x # why', {}, 'a:   x # why\n'],
  ['a quoted value', "a: 'x' # why\n", { a: 'y' }, "a: 'y' # why\n"],
  ['a new key', 'a: 0x1f # why\n', { b: 1 }, 'a: 0x1f # why\nb: 1\n'],
  ['a value that becomes a map', 'a: x\nb: 1 # why\n', { a: { c: 1 } }, 'a:\n  c: 1\nb: 1 # why\n'],
  ['a list that becomes text', 'a: [1]\n', { a: 'x' }, 'a: x\n'],
  ['a list', 'a:\n  - x # why\n  - b\n', { a: ['x', 'c', 'd'] }, 'a:\n  - x # why\n  - c\n  - d\n'],
  ['a key that goes', 'a:\n  b: 1\n  c: 2 # why\n', { a: { c: 2 } }, 'a:\n  c: 2 # why\n'],
  [
    'a key that is renamed',
    'a:\n  fsType: xfs # why\n',
    { a: { 'csi.storage.k8s.io/fstype': 'xfs' } },
    'a:\n  csi.storage.k8s.io/fstype: xfs # why\n',
  ],
  ['a long line', 'a: x\n', { a: LONG }, `a: ${LONG}\n`],
  ['JSON', ' {"a": "x"}', { a: 'z' }, '{\n  "a": "z"\n}\n'],
  [
    'a large integer',
    '{"a": -9007199254740993}',
    { b: 1 },
    '{\n  "a": -9007199254740993,\n  "b": 1\n}\n',
  ],
  [
    'digits in quotes',
    '{"a": "9007199254740993"}',
    { b: 1 },
    '{\n  "a": "9007199254740993",\n  "b": 1\n}\n',
  ],
  ['two documents', 'a: x\n---\na: x\n', { a: 'z' }, 'a: z\n---\na: z\n'],
  ['an empty document first', '---\n---\na: x\n', { a: 'z' }, '---\n---\na: z\n'],
  ['an anchor that changes', '# top\n\na: &p x\nb: *p\n', { a: 'z' }, '# top\n\na: z\nb: x\n'],
  ['an anchor that goes', 'a: &p [1]\nb: *p\n', { a: 'z' }, 'a: z\nb:\n  - 1\n'],
])('keeps the form of a file with %s', (_, text, change, result) => {
  expect(rewritten(text, change)).toBe(result);
});
