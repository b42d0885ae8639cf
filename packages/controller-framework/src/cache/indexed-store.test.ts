import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ConfigMap } from '../kinds/core.js';
import { quietInstruments } from '../testing/connect.js';
import { keyOf, type NamespacedObject } from '../values/object.js';
import { type LabelSelector, matchesSelector } from '../values/selector.js';
import { IndexedStore } from './indexed-store.js';

type Item = NamespacedObject & { selector?: LabelSelector };

const labelKey = fc.constantFrom('a', 'b', 'constructor');
const labelValue = fc.constantFrom('', 'x', 'y');
const labels = fc.dictionary(labelKey, labelValue);
const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist');
const selector = fc.record(
  {
    matchLabels: labels,
    matchExpressions: fc.array(
      fc.record({ key: labelKey, operator, values: fc.array(labelValue) }),
      { maxLength: 2 },
    ),
  },
  { requiredKeys: [] },
);
const item = fc
  .record({
    namespace: fc.constantFrom('one', 'two'),
    name: fc.constantFrom('p', 'q', 'r'),
    labels,
    selector: fc.option(selector, { nil: undefined }),
  })
  .map(({ selector, ...metadata }): Item => ({
    apiVersion: 'v1',
    kind: 'Item',
    selector,
    metadata: { ...metadata, uid: '', resourceVersion: '', creationTimestamp: '' },
  }));
const selectorOf = ({ selector }: Item) => selector;
const keys = (items: Item[]) => items.map(keyOf).sort();

it('finds by index just what a scan would, after any changes', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(item, fc.boolean(), selector), { maxLength: 30 }), (steps) => {
      const store = new IndexedStore<Item>(ConfigMap, quietInstruments().log);
      for (const [target, removes, query] of steps) {
        store.put(keyOf(target), removes ? undefined : target);
        const { namespace, labels } = target.metadata;
        const near = store.list().filter(({ metadata }) => metadata.namespace === namespace);
        expect(keys(store.matching(namespace, query))).toEqual(
          keys(near.filter(({ metadata }) => matchesSelector(query, metadata.labels))),
        );
        expect(keys(store.selecting(target, selectorOf))).toEqual(
          keys(near.filter(({ selector }) => selector && matchesSelector(selector, labels))),
        );
      }
    }),
    { seed: 1 },
  );
});

const named = (name: string, metadata: object = {}, more: object = {}): Item => ({
  apiVersion: 'v1',
  kind: 'Item',
  metadata: {
    namespace: 'one',
    name,
    uid: name,
    resourceVersion: '',
    creationTimestamp: '',
    ...metadata,
  },
  ...more,
});

function storeOf(...items: Item[]) {
  const store = new IndexedStore<Item>(ConfigMap, quietInstruments().log);
  store.replace(new Map(items.map((each) => [keyOf(each), each])));
  return store;
}

it('finds what an owner controls, but not across namespaces', () => {
  const ownerReferences = [{ uid: 'boss', controller: true }];
  const store = storeOf(
    named('near', { ownerReferences }),
    named('far', { ownerReferences, namespace: 'two' }),
    named('loose', { ownerReferences: [{ uid: 'boss' }] }),
  );
  expect(keys(store.ownedBy(named('boss')))).toEqual(['one/near']);
  const clusterWide = named('boss', { namespace: undefined });
  expect(keys(store.ownedBy(clusterWide))).toEqual(['one/near', 'two/far']);
});

it('tells of each change in a list, and of a namesake as two, whatever one listener does', () => {
  const [same, changed, replaced] = [named('same'), named('changed'), named('replaced')];
  const store = storeOf(same, changed, replaced, named('gone'));
  const heard: string[] = [];
  store.subscribe(() => expect.unreachable());
  store.subscribe(() => heard.push('cancelled'))();
  store.subscribe((...both) => heard.push(both.map((each) => each?.metadata.uid).join('>')));
  const next = [same, { ...changed }, named('replaced', { uid: 'namesake' }), named('new')];
  const transitions = store.replace(new Map(next.map((each) => [keyOf(each), each])));
  for (const transition of [...transitions, store.put('one/never', undefined)])
    store.announce(transition);
  expect(heard).toEqual(['gone>', 'changed>changed', 'replaced>', '>namesake', '>new']);
  expect([store.synced, store.size, store.get(same.metadata)]).toEqual([true, 4, same]);
});

it('keeps an object on which an indexer fails, under the entries that it had', () => {
  const byColour = ({ metadata }: Item) => metadata.labels!.colour;
  const coloured = (name: string, colour: string) => named(name, { labels: { colour } });
  const store = storeOf(coloured('a', 'red'), named('b'));
  const state = () => [
    store
      .index(byColour)
      .values()
      .map((value) => [value, ...keys(store.index(byColour).get(value))]),
    [...store.setAside.keys()],
  ];
  expect(state()).toEqual([[['red', 'one/a']], ['one/b']]);
  expect(store.setAside.get('one/b')).toMatch(/^cannot index it: .*colour/);

  for (const each of [named('a'), named('a'), coloured('b', 'red')]) store.put(keyOf(each), each);
  expect(state()).toEqual([[['red', 'one/a', 'one/b']], ['one/a']]);
  store.put('one/a', undefined);
  store.put('one/b', coloured('b', 'blue'));
  expect(state()).toEqual([[['blue', 'one/b']], []]);
});

it('keeps only the latest indexes of functions that a reconcile makes anew, and all stay right', () => {
  const store = new IndexedStore<Item>(ConfigMap, quietInstruments().log);
  let calls = 0;
  const byName = () =>
    store.index(({ metadata }) => {
      calls++;
      return metadata.name;
    });
  const fromSetup = byName();
  store.replace(new Map());
  const late = Array.from({ length: 100 }, byName);
  store.put('one/a', named('a'));
  expect(calls).toBe(1 + 16);
  for (const index of [fromSetup, ...late]) expect(keys(index.get('a'))).toEqual(['one/a']);
});
