import {
  defineKind,
  type Kind,
  type KubeObject,
  resourceName,
} from '@outtree/controller-framework';
import { CustomResourceDefinition } from '@outtree/controller-framework/kinds';
import { type TestCluster, waitFor } from '@outtree/controller-framework/testing';

/**
 * Serves a version that only a newer release has, as a custom resource of any shape. The API server
 * must serve nothing else of its group.
 */
export async function serveAsCustom<T extends KubeObject>(
  { client }: TestCluster,
  of: Kind<T>,
  version: string,
  selectable: readonly string[] = [],
): Promise<Kind<T>> {
  const { group, kind, plural, namespaced } = of;
  const open = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  const properties = Object.fromEntries(selectable.map((field) => [field, { type: 'string' }]));
  const schema = { openAPIV3Schema: { ...open, properties: { spec: { ...open, properties } } } };
  await client.create(CustomResourceDefinition, {
    metadata: {
      name: resourceName(of),
      annotations: { 'api-approved.kubernetes.io': 'unapproved, for a test' },
    },
    spec: {
      group,
      scope: namespaced ? 'Namespaced' : 'Cluster',
      names: { kind, plural },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          schema,
          subresources: { status: {} },
          selectableFields: selectable.map((field) => ({ jsonPath: `.spec.${field}` })),
        },
      ],
    },
  });
  const served = defineKind<T>({ apiVersion: `${group}/${version}`, kind, plural, namespaced });
  await waitFor(plural, () => client.list(served).catch(() => undefined));
  return served;
}
