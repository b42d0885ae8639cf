import { stringifyJson } from '@outtree/controller-framework';
import { describe, expect, it } from 'vitest';
import { ago, namesOf, sample } from '../../../test/samples.js';
import { revisionHash } from './hash.js';
import {
  dataOf,
  draftRevision,
  lowestFirst,
  placeFor,
  nextRevision,
  revisionData,
  templateIn,
} from './revisions.js';

const holding = (template: object) => ({ data: { spec: { template } } });
const bytesOf = (fields: string) => `{"spec":{"template":{"$patch":"replace",${fields}}}}`;

it.each([
  ['sorts keys', { spec: {}, metadata: {} }, '"metadata":{},"spec":{}'],
  ['sorts numeric keys as text', { spec: { 9: 0, 10: 0 } }, '"spec":{"10":0,"9":0}'],
  ['escapes HTML', { spec: { a: '<&>' } }, String.raw`"spec":{"a":"\u003c\u0026\u003e"}`],
  ['rounds to a float64', { spec: { a: 2n ** 53n + 1n } }, '"spec":{"a":9007199254740992}'],
])('the data of a revision %s', (_, template, fields) => {
  expect(revisionData(template)).toBe(bytesOf(fields));
  expect(dataOf(holding({ ...template, $patch: 'replace' }))).toBe(bytesOf(fields));
});

it.each([
  ['a patch marker', holding({ $patch: 'replace', spec: { a: null } }), { spec: { a: null } }],
  ['the form of 1.33', holding({ metadata: { creationTimestamp: null } }), { metadata: {} }],
  ['a real time', holding({ creationTimestamp: ago(0) }), { creationTimestamp: ago(0) }],
  ['foreign data', { data: {} }, {}],
  ['no data', {}, {}],
])('the template in a revision with %s', (_, revision, template) => {
  expect(templateIn(revision)).toEqual(template);
});

it('a revision may hold a template that is nested deeper than the stack allows', () => {
  const fields = `"metadata":${'{"a":'.repeat(8000)}1${'}'.repeat(8000)}`;
  const template = templateIn(holding(JSON.parse(`{${fields}}`) as object));
  expect(revisionData(template)).toBe(bytesOf(fields));
});

it('revisions are ordered by number, then age, then name', () => {
  const at = (name: string, revision: number | bigint, age: number) =>
    sample(name, { creationTimestamp: ago(age) }, { revision });
  const all = [at('a', 2n ** 62n, 9), at('c', 9, 1), at('b', 9, 1), at('d', 9, 2)];
  expect(namesOf(all.sort(lowestFirst))).toEqual(['d', 'b', 'c', 'a']);
});

it.each([
  [undefined, 1],
  [7, 8],
  [2 ** 53 - 1, 2n ** 53n],
  [2n ** 63n - 2n, 2n ** 63n - 1n],
  [2n ** 63n - 1n, 2n ** 63n - 1n],
])('revision %s is followed by %s', (last, next) => {
  expect(nextRevision(last)).toBe(next);
});

describe('a new revision', () => {
  const annotations = { cause: 'release' };
  const draft = (name: string, template: object, collisions?: number) => {
    const owner = sample(name, { annotations }, { kind: 'DaemonSet', spec: { template } });
    return draftRevision({ owner, number: 7, hashLabel: 'hash' }, collisions);
  };

  it.each([undefined, 1])('is named for its data and %s collisions', (collisions) => {
    const data = bytesOf('"metadata":{"labels":{"app":"web"}}');
    const hash = revisionHash(data, collisions);
    const revision = draft('web', { metadata: { labels: { app: 'web' } } }, collisions);
    expect(revision).toMatchObject({
      metadata: {
        namespace: 'default',
        name: `web-${hash}`,
        labels: { app: 'web', hash },
        annotations,
        ownerReferences: [{ kind: 'DaemonSet', uid: 'web', controller: true }],
      },
      revision: 7,
    });
    expect(stringifyJson(revision.data)).toBe(data);
  });

  it("takes 223 characters of its owner's name", () => {
    expect(draft('a'.repeat(253), {}).metadata.name).toMatch(/^a{223}-[4-9bcdf]+$/);
  });
});

it.each([
  // The owner's count, what the names hold by their count, the count taken, and whether it is stored.
  [undefined, {}, undefined, false],
  [undefined, { undefined: 'same' }, undefined, true],
  [undefined, { undefined: 'other' }, 1, false],
  [0, { 0: 'other', 1: 'other', 2: 'same' }, 2, true],
  [2, { undefined: 'same', 1: 'same' }, 2, false],
])('from the count %s, with %j stored, a revision takes %s', (from, held, count, exists) => {
  const template = { spec: { image: 'same' } };
  const owner = sample('web', {}, { spec: { template }, status: { collisionCount: from } });
  const nameAt = (at?: number) => `web-${revisionHash(revisionData(template), at)}`;
  const stored = new Map(
    Object.entries(held).map(([at, image]) => [
      nameAt(at === 'undefined' ? undefined : Number(at)),
      holding({ spec: { image }, $patch: 'replace' }),
    ]),
  );
  const place = placeFor({ owner, number: 1, hashLabel: 'hash' }, ({ name }) => stored.get(name));
  expect([place.draft.metadata.name, place.collisionCount]).toEqual([nameAt(count), count]);
  expect(place.twin !== undefined).toBe(exists);
});
