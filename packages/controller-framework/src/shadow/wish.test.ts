import { expect, it } from 'vitest';
import { changeOf, type Write } from '../client/writes.js';
import { ConfigMap, Secret } from '../kinds/core.js';
import type { KubeObject } from '../values/object.js';
import { remainderOf, wishOf } from './wish.js';

const name = { namespace: 'shop', name: 'web' };
const why = { reason: 'Test' };
const stored = (rest: object = {}, metadata: object = {}) =>
  ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { ...name, uid: 'a', ...metadata },
    ...rest,
  }) as KubeObject;
const patch = (body: object, kind: Write['kind'] = ConfigMap): Write => ({
  method: 'PATCH',
  kind,
  name,
  body,
});
const wish = (write: Write, object?: KubeObject) =>
  wishOf({ write, why, change: remainderOf(write, object, 0)! }, object);
const condition = (time: string, status = 'True') => ({
  list: [{ status, at: `2026-01-01T00:00:${time}Z` }],
});

it.each([
  ['the wanted value', [{ a: '1' }, { a: 'x' }], [{ a: '1' }, { a: 'y' }], 1],
  [
    'another field',
    [
      { a: '1', b: '1' },
      { a: 'x', b: 'x' },
    ],
    [
      { a: '1', b: '2' },
      { a: 'x', b: 'x' },
    ],
    1,
  ],
  [
    'a time within the field',
    [condition('01'), { list: [] }],
    [condition('02.5'), { list: [] }],
    1,
  ],
  ['the field', [{ a: '1' }, { a: 'x' }], [{ a: '2' }, { a: 'x' }], 0],
  [
    'an item of the field',
    [condition('01'), { list: [] }],
    [condition('01', 'False'), { list: [] }],
    0,
  ],
  ['which field is missing', [{}, { a: 'x' }], [{}, { b: 'x' }], 0],
])('when %s changes, %j and %j share %i marks', (_, first, second, shared) => {
  const [a, b] = [first, second].map(([has, wants]) =>
    wish(patch({ data: wants }), stored({ data: has })),
  );
  expect(a!.id).toBe(b!.id);
  expect(a!.marks.filter((mark) => b!.marks.includes(mark))).toHaveLength(shared);
});

it('tells an object from a later one of its name', () => {
  const write: Write = { method: 'DELETE', kind: ConfigMap, name, body: {} };
  expect(wish(write, stored()).marks).not.toEqual(wish(write, stored({}, { uid: 'b' })).marks);
});

it('tells a status from its object, and one action from another', () => {
  const write = patch({ data: { a: '1' } });
  const writes: Write[] = [
    write,
    { ...write, subresource: 'status' },
    { ...write, method: 'DELETE' },
  ];
  expect(new Set(writes.map((each) => wish(each, stored()).id)).size).toBe(3);
});

it('knows a create again by its prefix', () => {
  const [a, b] = ['web-bcdfg', 'web-hjklm'].map((made) =>
    wish({
      method: 'POST',
      kind: ConfigMap,
      name: { ...name, name: made },
      generateName: 'web-',
      body: { metadata: { name: made } },
    }),
  );
  expect([a!.id, a!.marks, a!.change.name]).toEqual([b!.id, b!.marks, 'shop/web-*']);
});

it('knows a change outside the cluster again, whatever it holds', () => {
  const [a, b] = [1, 2].map((before) =>
    wishOf({ why, change: { action: 'update', resource: 'disk', name: 'd', before } }),
  );
  expect([a!.id, a!.marks]).toEqual([b!.id, b!.marks]);
  expect(a!.marks).toHaveLength(1);
});

it("keeps no Secret's value", () => {
  const secret = stored({ kind: 'Secret', data: { key: 'old-value' } });
  expect(JSON.stringify(wish(patch({ data: { key: 'new-value' } }, Secret), secret))).not.toMatch(
    /-value/,
  );
});

it.each([
  ['a living object', {}, undefined, true],
  [
    'one that is going',
    { deletionTimestamp: 'now', deletionGracePeriodSeconds: 30 },
    undefined,
    false,
  ],
  [
    'one that is going as fast',
    { deletionTimestamp: 'now', deletionGracePeriodSeconds: 30 },
    30,
    false,
  ],
  [
    'one that is going more slowly',
    { deletionTimestamp: 'now', deletionGracePeriodSeconds: 30 },
    0,
    true,
  ],
  ['one that only finalizers keep', { deletionTimestamp: 'now' }, 0, false],
])('whether a delete changes %s', (_, metadata, gracePeriodSeconds, changes) => {
  const write: Write = { method: 'DELETE', kind: ConfigMap, name, body: { gracePeriodSeconds } };
  expect(remainderOf(write, stored({}, metadata), 0)).toEqual(
    changes ? changeOf(write) : undefined,
  );
});
