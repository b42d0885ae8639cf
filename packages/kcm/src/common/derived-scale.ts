import {
  type Client,
  formatSelector,
  isRecord,
  type Kind,
  keyOf,
  type LabelSelector,
  lookup,
  type ObjectName,
  resourceName,
  type StringMap,
} from '@outtree/controller-framework';
import { CustomResourceDefinition } from '@outtree/controller-framework/kinds';
import type { Scale } from './scales.js';

const BUILT_IN = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.spec.selector',
};

/** What `/scale` would answer, for a plan: the manager's own role may list objects, and no more. */
export async function deriveScale(client: Client, kind: Kind, name: ObjectName): Promise<Scale> {
  const [object, definition] = await Promise.all([
    client.get(kind, name),
    client.get(CustomResourceDefinition, { name: resourceName(kind) }),
  ]);
  if (!object) throw new Error(`${kind.kind} ${keyOf(name)} does not exist`);
  const paths = definition
    ? definition.spec.versions.find((version) => kind.apiVersion.endsWith(`/${version.name}`))
        ?.subresources?.scale
    : BUILT_IN;
  const at = (path = '.'): unknown =>
    path
      .split('.')
      .slice(1)
      .reduce<unknown>(
        (parent, key) => (isRecord(parent) ? lookup(parent, key) : undefined),
        object,
      );
  const selector = at(paths?.labelSelectorPath);
  const structured: LabelSelector =
    kind.group === '' ? { matchLabels: selector as StringMap } : (selector as LabelSelector);
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: object.metadata,
    spec: { replicas: Number(at(paths?.specReplicasPath) ?? 0) },
    status: {
      replicas: Number(at(paths?.statusReplicasPath) ?? 0),
      selector: isRecord(selector) ? formatSelector(structured) : (selector as string | undefined),
    },
  };
}
