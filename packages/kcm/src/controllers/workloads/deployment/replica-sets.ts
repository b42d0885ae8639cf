import { controlledBy, controllerOf, type Draft } from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { withAnnotations } from '../../../labels.js';
import { revisionHash } from '../hash.js';
import { currentAnnotations, sizingAnnotations } from './annotations.js';
import type { Family } from './scaling.js';
import { HASH_LABEL, hasTemplateOf } from './template.js';

const MAX_NAME_LENGTH = 253;

export function draftReplicaSet({ deployment, old }: Family, size: number): Draft<ReplicaSet> {
  const { metadata, spec, status } = deployment;
  const hash = revisionHash(stringifyLikeGo(spec.template), status.collisionCount);
  const labels = { ...spec.template.metadata?.labels, [HASH_LABEL]: hash };
  return {
    metadata: {
      namespace: metadata.namespace,
      name: `${metadata.name.slice(0, MAX_NAME_LENGTH - hash.length - 1)}-${hash}`,
      labels,
      annotations: {
        ...currentAnnotations(deployment, undefined, old),
        ...sizingAnnotations(deployment),
      },
      ownerReferences: [controlledBy(deployment)],
    },
    spec: {
      replicas: size,
      minReadySeconds: spec.minReadySeconds,
      selector: {
        ...spec.selector,
        matchLabels: { ...spec.selector.matchLabels, [HASH_LABEL]: hash },
      },
      template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    },
  };
}

/** Whether a set that has the name of a draft belongs to another owner or template. */
export function collides(deployment: Deployment, namesake: ReplicaSet): boolean {
  const isOwn = controllerOf(namesake)?.uid === deployment.metadata.uid;
  return !isOwn || !hasTemplateOf(deployment, namesake);
}

/** A set with its new size and, if it is the current one, what it takes over from the Deployment. */
export function wantedSet<R extends ReplicaSet>(
  { deployment, current, old }: Family<R>,
  set: R,
  replicas: number | undefined,
): R {
  const edited =
    set === current
      ? withAnnotations(
          { ...set, spec: { ...set.spec, minReadySeconds: deployment.spec.minReadySeconds } },
          currentAnnotations(deployment, set, old),
        )
      : set;
  if (replicas === undefined) return edited;
  const resized = { ...edited, spec: { ...edited.spec, replicas } };
  return withAnnotations(resized, sizingAnnotations(deployment));
}
