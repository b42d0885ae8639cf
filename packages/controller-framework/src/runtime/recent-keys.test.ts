import { expect, it } from 'vitest';
import { objectOf, storeOf } from '../../test/sample-objects.js';
import { Pod } from '../kinds/core.js';
import type { Kind } from '../kinds/kind.js';
import { Deployment, ReplicaSet } from '../kinds/workloads.js';
import type { KubeObject } from '../values/object.js';
import type { LoopSettings } from './loop.js';
import { controlledBy } from './ownership.js';
import { noteRecentKeys } from './recent-keys.js';

const put = (store: ReturnType<typeof storeOf>, key: string, object?: KubeObject) =>
  store.announce(store.put(key, object));

function standBy(...names: string[]) {
  const primary = storeOf(ReplicaSet, ...names.map((name) => objectOf(ReplicaSet, name)));
  const pods = storeOf(Pod);
  const triggers = [{ store: primary }, { store: pods }];
  const childOf = (kind: Kind) => (name: string) => {
    const ownerReferences = [controlledBy(objectOf(kind, name))];
    put(pods, 'ns/pod', objectOf(Pod, 'pod', { ownerReferences }));
  };
  return {
    stop: noteRecentKeys({ primary, triggers } as unknown as LoopSettings),
    change: (name: string) =>
      put(primary, `ns/${name}`, objectOf(ReplicaSet, name, { resourceVersion: '2' })),
    remove: (name: string) => put(primary, `ns/${name}`),
    addChild: childOf(ReplicaSet),
    addOthersChild: childOf(Deployment),
    removeChild: () => put(pods, 'ns/pod'),
  };
}

it.each([
  ['change a, change b, change a, change c', ['ns/c', 'ns/a', 'ns/b']],
  ['remove a', []],
  ['addChild b', ['ns/b']],
  ['addOthersChild b', []],
  ['addChild b, change a, removeChild', ['ns/b', 'ns/a']],
  ['stop, change a', []],
])('after %s, begins with %j', (steps, keys) => {
  const loop = standBy('a', 'b', 'c');
  for (const [action, name = ''] of steps.split(', ').map((step) => step.split(' ')))
    loop[action as keyof typeof loop](name);
  expect(loop.stop()).toEqual(keys);
});

it.each([
  [1000, 1000],
  [1001, 500],
])('of %i changed objects remembers the latest %i', (changed, remembered) => {
  const loop = standBy();
  for (let number = 1; number <= changed; number++) loop.change(`${number}`);
  const keys = loop.stop();
  expect([keys[0], keys.length]).toEqual([`ns/${changed}`, remembered]);
});

it('notes nothing for a loop of bare keys', () => {
  const store = storeOf(Pod);
  const stop = noteRecentKeys({ triggers: [{ store }] } as unknown as LoopSettings);
  put(store, 'ns/a', objectOf(Pod, 'a'));
  expect(stop()).toEqual([]);
});
