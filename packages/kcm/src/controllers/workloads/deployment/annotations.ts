import { annotationOf, type KubeObject, type StringMap } from '@outtree/controller-framework';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { limitsOf } from './limits.js';
import { MADE_FROM } from './template.js';

export const REVISION = 'deployment.kubernetes.io/revision';
export const DESIRED_REPLICAS = 'deployment.kubernetes.io/desired-replicas';
export const MAX_REPLICAS = 'deployment.kubernetes.io/max-replicas';
export const ROLLBACK_TO = 'deprecated.deployment.rollback.to';
const REVISION_HISTORY = 'deployment.kubernetes.io/revision-history';
const MAX_HISTORY_LENGTH = 2000;

/** These describe the object that they are on. All others travel with the template. */
const BOOKKEEPING = new Set([
  REVISION,
  REVISION_HISTORY,
  DESIRED_REPLICAS,
  MAX_REPLICAS,
  ROLLBACK_TO,
  MADE_FROM,
  'kubectl.kubernetes.io/last-applied-configuration',
]);

export function numberIn(object: KubeObject, annotation: string): number | undefined {
  const text = annotationOf(object, annotation) ?? '';
  return /^[+-]?\d+$/.test(text) ? Number(text) : undefined;
}

export function revisionOf(set: ReplicaSet): number {
  return numberIn(set, REVISION) ?? 0;
}

export function annotationsOf(
  { metadata }: KubeObject,
  which: 'bookkeeping' | 'shared',
): StringMap {
  return Object.fromEntries(
    Object.entries(metadata.annotations ?? {}).filter(
      ([key]) => BOOKKEEPING.has(key) === (which === 'bookkeeping'),
    ),
  );
}

/** Records the size of the Deployment for which a set was sized, so that a change of it shows. */
export function sizingAnnotations(deployment: Deployment): StringMap {
  const { replicas, maxTotal } = limitsOf(deployment);
  return { [DESIRED_REPLICAS]: String(replicas), [MAX_REPLICAS]: String(maxTotal) };
}

/** What the current ReplicaSet must carry: the Deployment's annotations, and the top revision. */
export function currentAnnotations(
  deployment: Deployment,
  current: ReplicaSet | undefined,
  old: readonly ReplicaSet[],
): StringMap {
  const annotations = { ...current?.metadata.annotations, ...annotationsOf(deployment, 'shared') };
  const revision = old.reduce((top, set) => Math.max(top, revisionOf(set)), 0) + 1;
  if (current && revisionOf(current) >= revision) return annotations;
  const previous = current && annotationOf(current, REVISION);
  if (previous) {
    const history = [...(annotations[REVISION_HISTORY]?.split(',') ?? []), previous].filter(
      Boolean,
    );
    while (history.join().length > MAX_HISTORY_LENGTH) history.shift();
    annotations[REVISION_HISTORY] = history.join();
  }
  return { ...annotations, [REVISION]: String(revision) };
}

export function withAnnotations<T extends KubeObject>(object: T, added: StringMap): T {
  const annotations = { ...object.metadata.annotations, ...added };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
