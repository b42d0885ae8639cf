import { defineKind, type Kind, type NamespacedObject, resourceName } from '../src/index.js';
import { CustomResourceDefinition } from '../src/kinds/index.js';
import { type TestCluster, waitFor } from '../src/testing/index.js';

export interface Widget extends NamespacedObject {
  readonly spec?: { readonly size?: number | bigint; readonly [field: string]: unknown };
  readonly status?: { readonly size?: number | bigint };
}

export const Widget = defineKind<Widget>({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  plural: 'widgets',
  namespaced: true,
});

export async function installWidgets({ client }: TestCluster, served: Kind = Widget) {
  const schema = {
    openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
  };
  await client.create(CustomResourceDefinition, {
    metadata: { name: resourceName(served) },
    spec: {
      group: served.group,
      scope: 'Namespaced',
      names: { kind: served.kind, plural: served.plural },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  });
  await waitFor('widgets to be served', () => client.list(served).catch(() => undefined));
}
