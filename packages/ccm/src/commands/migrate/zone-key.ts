// Pure: the zone key of what is stored. The library gives the driver's own, deprecated key, which a
// Node has only once the driver runs on it, so an autoscaler finds no empty group that would fit.

import { Labels } from '@outtree/cloud-provider-api';
import type { Draft } from '@outtree/controller-framework';
import type { PersistentVolume, StorageClass } from '@outtree/controller-framework/kinds';
import { CSI_ZONE_KEY, TranslationError } from '@outtree/csi-migration';

type Term = NonNullable<StorageClass['allowedTopologies']>[number];

/** Neither the driver nor every Node has the beta key. */
const OLD_KEYS: readonly string[] = [CSI_ZONE_KEY, Labels.betaZone];

function standard<T extends { readonly key: string }>(requirement: T): T {
  return OLD_KEYS.includes(requirement.key) ? { ...requirement, key: Labels.zone } : requirement;
}

function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

export function withStandardAffinity<V extends Pick<PersistentVolume, 'spec'>>(volume: V): V {
  const { nodeAffinity } = volume.spec;
  const terms = nodeAffinity?.required?.nodeSelectorTerms;
  if (!terms) return volume;
  const nodeSelectorTerms = terms.map((term) =>
    term.matchExpressions
      ? { ...term, matchExpressions: term.matchExpressions.map(standard) }
      : term,
  );
  const required = { ...nodeAffinity.required, nodeSelectorTerms };
  return { ...volume, spec: { ...volume.spec, nodeAffinity: { ...nodeAffinity, required } } };
}

/** The API server refuses a term that repeats another, and a key that is twice in one term. */
export function withStandardTopologies(storageClass: Draft<StorageClass>): Draft<StorageClass> {
  const terms = storageClass.allowedTopologies?.map(standardTerm);
  return terms ? { ...storageClass, allowedTopologies: distinct(terms) } : storageClass;
}

function standardTerm(term: Term, index: number): Term {
  const expressions = term.matchLabelExpressions?.map(standard) ?? [];
  const [first, ...more] = expressions.filter(({ key }) => key === Labels.zone);
  if (!first) return term;
  const values = first.values.filter((zone) => more.every((other) => other.values.includes(zone)));
  if (values.length === 0)
    throw new TranslationError('Conflict', `allowedTopologies[${index}]`, 'allows no zone');
  const matchLabelExpressions = expressions
    .filter((expression) => !more.includes(expression))
    .map((expression) => (expression === first ? { ...first, values } : expression));
  return { ...term, matchLabelExpressions };
}
