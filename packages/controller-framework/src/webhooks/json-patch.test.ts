import { expect, it } from 'vitest';
import { parseJson } from '../values/json.js';
import { jsonPatchBetween } from './json-patch.js';

it.each<[unknown, unknown, unknown[]]>([
  [{ a: [1, { b: null }] }, { a: [1, { b: null }] }, []],
  [{}, { 'a/~b/~': 1 }, [{ op: 'add', path: '/a~1~0b~1~0', value: 1 }]],
  [{ '': { a: 1, unknown: 2 } }, { '': { unknown: 2 } }, [{ op: 'remove', path: '//a' }]],
  [{ a: 1 }, { a: null }, [{ op: 'replace', path: '/a', value: null }]],
  [{ a: null }, { a: {} }, [{ op: 'replace', path: '/a', value: {} }]],
  [{ a: {} }, { a: [] }, [{ op: 'replace', path: '/a', value: [] }]],
  [{ a: [1] }, { a: 'x' }, [{ op: 'replace', path: '/a', value: 'x' }]],
  [{ a: 'x' }, { a: [1] }, [{ op: 'replace', path: '/a', value: [1] }]],
  [{ a: [1, { b: 1 }] }, { a: [1, { b: 2 }] }, [{ op: 'replace', path: '/a/1/b', value: 2 }]],
  [{ a: [1, 2] }, { a: [2] }, [{ op: 'replace', path: '/a', value: [2] }]],
  [{}, { constructor: 'x' }, [{ op: 'add', path: '/constructor', value: 'x' }]],
])('from %j to %j', (before, after, steps) => {
  expect(jsonPatchBetween(before, after)).toEqual(steps);
});

it('follows values that are nested deeper than the stack', () => {
  const nested = (leaf: number) => parseJson(`${'['.repeat(9000)}${leaf}${']'.repeat(9000)}`);
  expect(jsonPatchBetween(nested(1), nested(2))).toEqual([
    { op: 'replace', path: '/0'.repeat(9000), value: 2 },
  ]);
});
