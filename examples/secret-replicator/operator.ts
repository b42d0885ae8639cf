import {
  child,
  defineController,
  defineOperator,
  flag,
  keyOf,
  labelOf,
  reconcile,
  waitsFor,
} from '@outtree/controller-framework';
import { Namespace, Secret } from '@outtree/controller-framework/kinds';
import { Inventory } from './inventory.js';
import { Replica } from './replica.js';
import { webhooks } from './webhooks.js';

// Both ends must agree, or the right to make a Replica would let anyone read and plant Secrets.
export const SHARED = 'replicator.example.com/shared';
export const ACCEPTS_FROM = 'replicator.example.com/accepts-from';

const replicas = defineController({
  name: 'replica-controller',
  flags: { 'inventory-url': flag.string('http://inventory', 'Where copies are recorded.') },
  setup({ cache, flags }) {
    const sources = cache.of(Secret, { labelSelector: { matchLabels: { [SHARED]: 'true' } } });
    const namespaces = cache.metadataOf(Namespace);
    const inventory = new Inventory(flags['inventory-url']);

    return reconcile(cache.of(Replica))
      .references(sources, ({ spec }) => spec.secretName)
      .references(namespaces, ({ spec }) => spec.namespaces)
      .finalizer('replicator.example.com/inventory', (replica, context) =>
        inventory.forget(replica, context),
      )
      .children([Secret], ({ metadata, spec: { secretName: name, ...spec } }, context) => {
        const source = sources.get({ namespace: metadata.namespace, name });
        if (!source) {
          const message = `no Secret ${name} has the label ${SHARED}=true`;
          waitsFor(context, { reason: 'SourceMissing', message });
          return [];
        }
        return spec.namespaces.map((namespace) => {
          const target = namespaces.get(namespace);
          if (target && labelOf(target, ACCEPTS_FROM) === metadata.namespace)
            return child(Secret, {
              metadata: { namespace, name },
              type: source.type,
              data: source.data,
            });
          const message = `${namespace} lacks the label ${ACCEPTS_FROM}=${metadata.namespace}`;
          waitsFor(context, { reason: 'NotAccepted', message });
          return undefined;
        });
      })
      .status((_, { children }) => ({ copies: children(Secret).map(keyOf).sort() }))
      .with(async (replica, context) => {
        const copies = context.children(Secret).map(keyOf).sort();
        if (replica.status?.recorded === copies.join()) return;
        await inventory.record(replica, copies, context);
        context.setStatus({ recorded: copies.join() });
      });
  },
});

export const operator = defineOperator({
  name: 'secret-replicator',
  resources: [Replica],
  controllers: [replicas],
  webhooks,
});
