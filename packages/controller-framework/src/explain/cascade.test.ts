import { expect, it } from 'vitest';
import type { KubeObject } from '../values/object.js';
import { cascadeOf } from './cascade.js';

const kinds = new Map([
  ['/Pod', { namespaced: true, resource: 'pods' }],
  ['/Node', { namespaced: false, resource: 'nodes' }],
  ['shop.io/Cart', { namespaced: true, resource: 'carts.shop.io' }],
]);

/** An owner is `name` for a Pod, or `Kind name`. */
function object(name: string, owners: string[] = [], metadata = {}, type = {}) {
  const ownerReferences = owners.map((owner) => {
    const [uid, kind = 'Pod'] = owner.split(' ').reverse();
    return { apiVersion: 'v1', kind, name: uid, uid };
  });
  const all = { namespace: 'a', name, uid: name, ownerReferences, ...metadata };
  return { apiVersion: 'v1', kind: 'Pod', ...type, metadata: all } as KubeObject;
}

const root = object('root');
const global = { namespace: undefined };
const orphan = { finalizers: ['orphan'] };
const deleted = { deletionTimestamp: '2026-01-01T00:00:00Z' };
const node = object('node', [], global, { kind: 'Node' });
const definition = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };

it.each<[string, KubeObject[], string[], string[]]>([
  [
    'a chain with a cycle',
    [object('root', ['y']), object('x', ['root']), object('y', ['x'])],
    ['x', 'y'],
    [],
  ],
  [
    'a living owner',
    [root, object('other'), object('x', ['root', 'other']), object('y', ['x'])],
    [],
    ['x'],
  ],
  ['an owner that is gone', [root, object('x', ['root', 'gone'])], ['x'], []],
  [
    'an owner that goes later',
    [root, object('x', ['root', 'y']), object('y', ['root'])],
    ['y', 'x'],
    [],
  ],
  ['an owner of an unlisted kind', [root, object('x', ['root', 'Secret s'])], [], ['x']],
  [
    'an owner in another namespace',
    [root, object('far', [], { namespace: 'b' }), object('x', ['root', 'far'])],
    ['x'],
    [],
  ],
  ['an owner in no namespace', [root, node, object('x', ['root', 'Node node'])], [], ['x']],
  [
    'an owner that leaves in the foreground',
    [
      root,
      object('o', [], { ...deleted, finalizers: ['foregroundDeletion'] }),
      object('x', ['root', 'o']),
    ],
    ['x'],
    [],
  ],
  [
    'an owner that a finalizer keeps',
    [root, object('o', [], { ...deleted, finalizers: ['a/b'] }), object('x', ['root', 'o'])],
    [],
    ['x'],
  ],
  ['a dependent in another namespace', [root, object('x', ['root'], { namespace: 'b' })], [], []],
  [
    'a dependent in no namespace',
    [root, object('x', ['root'], global, { kind: 'Node' })],
    [],
    ['x'],
  ],
  ['a root in no namespace', [node, object('x', ['Node node'])], ['x'], []],
  [
    'a dependent that orphans',
    [root, object('x', ['root'], orphan), object('y', ['x'])],
    ['x'],
    ['y'],
  ],
  [
    'a root whose finalizer kubectl replaces',
    [object('root', [], orphan), object('x', ['root'])],
    ['x'],
    [],
  ],
  [
    'a root that orphans already',
    [object('root', [], { ...orphan, ...deleted }), object('x', ['root'])],
    [],
    ['x'],
  ],
  [
    'a namespace',
    [
      object('a', [], global, { kind: 'Namespace' }),
      root,
      node,
      object('far', [], { namespace: 'b' }),
    ],
    ['root'],
    [],
  ],
  [
    'a definition',
    [
      object('carts.shop.io', [], global, definition),
      root,
      object('x', [], {}, { apiVersion: 'shop.io/v1', kind: 'Cart' }),
    ],
    ['x'],
    [],
  ],
])('follows a deletion with %s', (_case, objects, going, staying) => {
  const { deleted, kept } = cascadeOf(objects[0]!, { objects, kinds });
  expect([deleted, kept].map((list) => list.map(({ name }) => name))).toEqual([going, staying]);
});
