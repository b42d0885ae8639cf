import { createHash } from 'node:crypto';
import { annotationOf, isEqual, isRecord, lookup, Quantity } from '@outtree/controller-framework';
import { stringifyLikeGo } from '@outtree/controller-framework/component';
import type { Deployment, PodTemplateSpec, ReplicaSet } from '@outtree/controller-framework/kinds';
import { withEntries } from '../../../labels.js';
import { olderFirst } from '../family.js';

export const HASH_LABEL = 'pod-template-hash';
/** On a ReplicaSet whose template was altered as it was created: what it was made from. */
export const MADE_FROM = 'outtree.io/made-from';

const QUANTITY_MAPS = new Set(['limits', 'requests', 'overhead']);
const QUANTITY_FIELDS = new Set(['emptyDir.sizeLimit', 'resourceFieldRef.divisor']);

/** The ReplicaSet that stands for the Deployment's template. Its hash plays no part. */
export function findCurrent<R extends ReplicaSet>(
  deployment: Deployment,
  sets: readonly R[],
): R | undefined {
  const oldestFirst = sets.toSorted(olderFirst);
  return (
    oldestFirst.find((set) => hasTemplateOf(deployment, set)) ??
    oldestFirst.find((set) => {
      const mark = annotationOf(set, MADE_FROM);
      return mark !== undefined && mark === madeFromMark(deployment, set);
    })
  );
}

/** Includes the set's name, because `kubectl rollout undo` spreads annotations to other sets. */
export function madeFromMark({ spec }: Deployment, { metadata }: ReplicaSet): string {
  return createHash('sha256')
    .update(stringifyLikeGo([metadata.name, spec.template]))
    .digest('hex');
}

export function hasTemplateOf(deployment: Deployment, set: ReplicaSet): boolean {
  const [wanted, actual] = [deployment.spec.template, set.spec.template ?? {}];
  return (
    isSame(wanted.spec, actual.spec) &&
    isEqual(withoutHash(wanted).metadata, withoutHash(actual).metadata)
  );
}

export function withoutHash(template: PodTemplateSpec): PodTemplateSpec {
  const labels = withEntries(template.metadata?.labels, { [HASH_LABEL]: undefined });
  return { ...template, metadata: { ...template.metadata, labels } };
}

/**
 * Equality with quantities compared by value. The server has already dropped empty lists and maps,
 * and an empty object that remains, such as a `namespaceSelector`, means something.
 */
function isSame(a: unknown, b: unknown, key = '', parent = ''): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, index) => isSame(item, b[index]));
  if (isRecord(a) && isRecord(b)) {
    const names = Object.keys(a);
    return (
      names.length === Object.keys(b).length &&
      names.every((name) => isSame(a[name], lookup(b, name), name, key))
    );
  }
  return (
    typeof a === 'string' &&
    typeof b === 'string' &&
    (QUANTITY_MAPS.has(parent) || QUANTITY_FIELDS.has(`${parent}.${key}`)) &&
    Quantity.parse(a).compare(Quantity.parse(b)) === 0
  );
}
