import { annotationOf, type KubeObject, type StringMap } from '@outtree/controller-framework';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { nextRevision } from '../revisions.js';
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
  const value = int64In(object, annotation);
  return value === undefined ? undefined : Number(value);
}

/** Upstream ignores a number that does not fit. */
function int64In(object: KubeObject, annotation: string): bigint | undefined {
  const text = annotationOf(object, annotation) ?? '';
  const value = /^[+-]?0*\d{1,19}$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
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
  const exactly = (set: ReplicaSet): bigint => int64In(set, REVISION) ?? 0n;
  const revision = nextRevision(old.map(exactly).reduce((a, b) => (a > b ? a : b), 0n));
  if (current && exactly(current) >= revision) return annotations;
  const previous = current && annotationOf(current, REVISION);
  if (previous) {
    const history = [...(annotations[REVISION_HISTORY]?.split(',') ?? []), previous].filter(
      Boolean,
    );
    // The newest entries that fit: what follows the first comma in the end of the list.
    annotations[REVISION_HISTORY] = `,${history.join()}`
      .slice(-MAX_HISTORY_LENGTH - 1)
      .replace(/^[^,]*,?/, '');
  }
  return { ...annotations, [REVISION]: String(revision) };
}

export function withAnnotations<T extends KubeObject>(object: T, added: StringMap): T {
  const annotations = { ...object.metadata.annotations, ...added };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
