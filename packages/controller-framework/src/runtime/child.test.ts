import { expect, it } from 'vitest';
import { ConfigMap, Namespace, Secret } from '../kinds/core.js';
import type { KubeObject } from '../values/object.js';
import { appliedFor, belongsTo, child, declaringKey, shows } from './child.js';

const object = (kind: string, metadata: object) =>
  ({ apiVersion: 'v1', kind, metadata: { name: 'o', uid: 'u', ...metadata } }) as KubeObject;
const owner = object('ConfigMap', { namespace: 'a' });
const applied = (draft: object, kind = Secret) =>
  appliedFor(child(kind, draft), ConfigMap, owner, 'loop');
const fields = (draft: object) => applied(draft).metadata.annotations!['outtree.io/applied-fields'];

it.each([
  ['beside its owner', applied({}), 'a', 1],
  ['in another namespace', applied({ metadata: { namespace: 'b' } }), 'b', 0],
  ['in none', applied({ metadata: { namespace: 'b' } }, Namespace as never), undefined, 0],
  [
    'of an owner that is in none',
    appliedFor(
      child(Secret, { metadata: { namespace: 'b' } }),
      Namespace,
      object('Namespace', {}),
      'loop',
    ),
    'b',
    1,
  ],
])('refers to the owner where it can, for a child %s', (_, { metadata }, namespace, references) => {
  expect([metadata.name, metadata.namespace, metadata.ownerReferences!.length]).toEqual([
    'o',
    namespace,
    references,
  ]);
});

it('needs a namespace if the owner has none', () => {
  expect(() => appliedFor(child(Secret, {}), Namespace, object('Namespace', {}), 'loop')).toThrow(
    'needs a namespace',
  );
});

it("keeps the draft's own metadata, and moves stringData into data", () => {
  const metadata = { name: 'n', labels: { a: '1' }, annotations: { b: '2' } };
  const sent = applied({ metadata, data: { a: 'YQ==', b: 'YQ==' }, stringData: { b: 'é' } });
  expect(sent).toEqual({ metadata: expect.anything() as unknown, data: { a: 'YQ==', b: 'w6k=' } });
  expect(sent.metadata).toMatchObject({
    ...metadata,
    labels: { a: '1', 'outtree.io/declared-by': 'loop' },
  });
  expect([ConfigMap, Secret].map((kind) => declaringKey(sent as KubeObject, kind))).toEqual([
    'a/o',
    undefined,
  ]);
});

it.each([
  [{ data: { a: '1', b: '1' } }, { data: { b: '2', a: '2', c: undefined } }, true],
  [{ data: { a: '1', b: '1' } }, { data: { a: '1' } }, false],
  [{ list: [1, 2] }, { list: [1] }, false],
  [{ metadata: { labels: { a: '1' } } }, {}, false],
])('marks %j and %j as having the same fields: %s', (a, b, same) => {
  expect(fields(a) === fields(b)).toBe(same);
});

const declared = { 'outtree.io/owner': 'configmaps/a/o' };
const controller = (rest: object) => [
  { controller: true, kind: 'ConfigMap', name: 'o', uid: 'u', ...rest },
];
it.each([
  ['that it declared', { annotations: declared }, true],
  ['that it controls', { ownerReferences: controller({}) }, true],
  [
    'of an earlier owner of its name',
    { annotations: declared, ownerReferences: controller({ uid: 'old' }) },
    true,
  ],
  [
    'that another has adopted',
    { annotations: declared, ownerReferences: controller({ uid: 'x', name: 'x' }) },
    false,
  ],
  [
    'that another kind has adopted',
    { annotations: declared, ownerReferences: controller({ uid: 'x', kind: 'X' }) },
    false,
  ],
  ['that another declared', { annotations: { 'outtree.io/owner': 'configmaps/b/o' } }, false],
  ['that a person made', {}, false],
])('tells whether an owner has a child %s', (_, metadata, belongs) => {
  expect(belongsTo(object('Secret', metadata), ConfigMap, owner)).toBe(belongs);
});

it.each([
  [{ a: 1, b: 2 }, { a: 1, c: undefined }, true],
  [{ a: 1 }, { a: 2 }, false],
  [{}, { a: [], b: {}, c: null }, true],
  [{ a: 1 }, { a: null }, false],
  [{ a: 'x' }, { a: {} }, false],
  [{ a: 'x' }, { a: [1] }, false],
  [{ a: [{ b: 1, c: 2 }] }, { a: [{ b: 1 }] }, true],
  [{ a: [1, 2] }, { a: [1] }, false],
  [{ a: [1, 2] }, { a: [1, 3] }, false],
  [{ limits: { cpu: '500m', memory: '1Gi' } }, { limits: { cpu: 0.5, memory: '1024Mi' } }, true],
  [{ limits: { cpu: '500m' } }, { limits: { cpu: '1' } }, false],
  [{ limits: { cpu: 'some' } }, { limits: { cpu: 'more' } }, false],
  [{ env: { value: '500m' } }, { env: { value: '0.5' } }, false],
])('judges whether %j shows %j', (stored, wanted, expected) => {
  expect(shows(stored, wanted)).toBe(expected);
});
