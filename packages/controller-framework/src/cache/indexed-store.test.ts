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
