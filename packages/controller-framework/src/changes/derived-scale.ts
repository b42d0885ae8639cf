import type { Client } from '../client/client.js';
import { CustomResourceDefinition } from '../kinds/cluster.js';
import { type Kind, resourceName } from '../kinds/kind.js';
import { isRecord } from '../values/json.js';
import { lookup, type StringMap } from '../values/maps.js';
import { keyOf, type ObjectName } from '../values/object.js';
import { formatSelector, type LabelSelector } from '../values/selector.js';

const SCALABLE = /^(replicationcontrollers|(deployments|replicasets|statefulsets)\.apps)$/;
const BUILT_IN = {
  specReplicasPath: '.spec.replicas',
  statusReplicasPath: '.status.replicas',
  labelSelectorPath: '.spec.selector',
};

/** What `/scale` would answer, for a plan: the manager's own role may list objects, and no more. */
export async function deriveScale(client: Client, kind: Kind, name: ObjectName): Promise<object> {
  const [object, definition] = await Promise.all([
    client.get(kind, name),
    client.get(CustomResourceDefinition, { name: resourceName(kind) }),
  ]);
  if (!object) throw new Error(`${kind.kind} ${keyOf(name)} does not exist`);
  const paths = definition
    ? definition.spec.versions.find((version) => kind.apiVersion.endsWith(`/${version.name}`))
        ?.subresources?.scale
    : SCALABLE.test(resourceName(kind)) && BUILT_IN;
  if (!paths) throw new Error(`a ${kind.kind} has no scale subresource`);
  const at = (path = '.'): unknown =>
    path
      .split('.')
      .slice(1)
      .reduce<unknown>(
        (parent, key) => (isRecord(parent) ? lookup(parent, key) : undefined),
        object,
      );
  const selector = at(paths.labelSelectorPath);
  const structured: LabelSelector =
    kind.group === '' ? { matchLabels: selector as StringMap } : (selector as LabelSelector);
  return {
    apiVersion: 'autoscaling/v1',
    kind: 'Scale',
    metadata: object.metadata,
    spec: { replicas: Number(at(paths.specReplicasPath) ?? 0) },
    status: {
      replicas: Number(at(paths.statusReplicasPath) ?? 0),
      selector: isRecord(selector) ? formatSelector(structured) : (selector as string | undefined),
    },
  };
}
