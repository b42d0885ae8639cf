import { annotationOf, type KubeObject, type StringMap } from '@outtree/controller-framework';
import { parseInt64 } from '@outtree/controller-framework/component';
import type { Deployment, ReplicaSet } from '@outtree/controller-framework/kinds';
import { compareInt64, parseCount } from '../../../numbers.js';
import { olderFirst } from '../family.js';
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

/** A number of replicas, which unlike a revision may have no sign. */
export function replicasIn(set: ReplicaSet, annotation: string): number | undefined {
  const text = annotationOf(set, annotation) ?? '';
  return /^\d/.test(text) ? parseCount(text) : undefined;
}

/** Zero if it has none, and absent if it cannot be read. */
export function revisionOf(set: ReplicaSet): bigint | undefined {
  return parseInt64(annotationOf(set, REVISION) ?? '0');
}

export function lowestRevisionFirst(a: ReplicaSet, b: ReplicaSet): number {
  const [first, second] = [revisionOf(a), revisionOf(b)];
  if (first === undefined || second === undefined) return olderFirst(a, b);
  return compareInt64(first, second) || olderFirst(a, b);
}

/** The revisions that are in use, from the highest down. */
export function revisionsOf(sets: readonly ReplicaSet[]): bigint[] {
  return sets
    .map((set) => revisionOf(set) ?? 0n)
    .filter((revision) => revision > 0n)
    .sort((a, b) => compareInt64(b, a));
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
  const revision = nextRevision(revisionsOf(old)[0]);
  const previous = current && annotationOf(current, REVISION);
  // Upstream also leaves a revision that it cannot read.
  if (previous && (parseInt64(previous) ?? revision) >= revision) return annotations;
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
