import { expect, it } from 'vitest';
import { namesOf, sample, samplePod } from '../../../../test/samples.js';
import { beyondHistory, hashOf, podsOfDuplicates, surveyHistory } from './history.js';

const words = (text: string) => text.match(/\w+/g) ?? [];
const templateOf = (name: string) => ({ metadata: { name } });
const podsOf = (hashes: string) =>
  words(hashes).map((revision) => samplePod(revision, { revision }));

/** `b2` holds the template `b`, has the number 2, and is its own hash. */
const revisionsOf = (text: string) =>
  words(text).map((word) =>
    sample(
      `web-${word}`,
      { labels: { 'controller-revision-hash': word } },
      {
        revision: Number(word.slice(1)),
        data: { spec: { template: { ...templateOf(word.charAt(0)), $patch: 'replace' } } },
      },
    ),
  );

it.each([
  // Then the revision that stays, the least number for it, its duplicates, and the old ones.
  ['', '', 1, '', ''],
  ['a1', 'a1', 1, '', ''],
  ['b1 c2 d5', '', 6, '', 'b1 c2 d5'],
  ['a1 b2', 'a1', 3, '', 'b2'],
  ['a1 b2 a3 a4 a5', 'a5', 3, 'a1 a3 a4', 'b2'],
])('the history "%s" of the template a', (all, match, number, duplicates, old) => {
  expect(surveyHistory({ spec: { template: templateOf('a') } }, revisionsOf(all))).toEqual({
    match: revisionsOf(match)[0],
    number,
    duplicates: revisionsOf(duplicates),
    old: revisionsOf(old),
  });
});

it.each([
  // The limit, the old revisions, the duplicates, those that pods use, and those that go.
  [3, 'b1 c2 d3', '', '', ''],
  [4, 'b1 c2 d3', '', '', ''],
  [2, 'b1 c2 d3', '', '', 'b1'],
  [0, 'b1 c2 d3', '', '', 'b1 c2 d3'],
  [2, 'b1 c2 d3', '', 'b1', 'c2'],
  [0, 'b1 c2 d3', '', 'b1 d3', 'c2'],
  [1, 'b1', 'a2 a3', '', 'a2 a3'],
  [undefined, 'b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11', '', '', 'b1'],
])('a limit of %s on "%s" and "%s", with "%s" in use', (limit, old, duplicates, used, pruned) => {
  const history = { old: revisionsOf(old), duplicates: revisionsOf(duplicates) };
  expect(beyondHistory({ spec: { revisionHistoryLimit: limit } }, history, podsOf(used))).toEqual(
    revisionsOf(pruned),
  );
});

it.each([
  ['', []],
  ['a2', ['a2']],
  ['a2 a3', ['a2']],
])('the pods that leave the duplicates "%s" for a3', (duplicates, moved) => {
  const history = { hash: 'a3', duplicates: revisionsOf(duplicates) };
  expect(namesOf(podsOfDuplicates(history, podsOf('b1 a2 a3')))).toEqual(moved);
});

it('a revision without a hash goes by its name', () => {
  expect(hashOf(sample('web-1'))).toBe('web-1');
});
