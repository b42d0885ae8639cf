import { expect, test } from 'vitest';
import { tagsOf } from '../../test/samples.js';
import { diffTags, journalOf } from './tag-diff.js';

const actual = tagsOf({ a: '1', b: '1', c: '1' });

test.each([
  [
    'adds what is missing or differs',
    { a: '1', b: '2', d: '' },
    undefined,
    undefined,
    { b: '2', d: '' },
    [],
  ],
  [
    'removes what has left the annotation',
    { a: '1' },
    { a: '1', b: '0', d: '1' },
    undefined,
    {},
    ['b'],
  ],
  ['finishes an interrupted removal', {}, undefined, ['a', 'c', 'd'], {}, ['a', 'c']],
  ['keeps a tag that is wanted again', { a: '1' }, undefined, ['a'], {}, []],
])('%s', (_, wanted, previous, removing, add, remove) => {
  const journal = removing && journalOf(removing);
  expect(diffTags(actual, tagsOf(wanted), previous && tagsOf(previous), journal)).toEqual({
    add: tagsOf(add),
    remove,
  });
});

test("a journal of 50 keys fits a tag's value, in characters that ELB accepts", () => {
  const keys = Array.from({ length: 50 }, (_, index) => `kéy ${index}`.repeat(9));
  expect(journalOf(keys)).toMatch(/^[\w -]{1,256}$/);
});
