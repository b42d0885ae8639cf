import { TranslationError } from './errors.js';
import { CSI_ZONE_KEY } from './names.js';
import type { NodeTerm, PersistentVolume, StringMap } from './objects.js';
import { regionOfZone } from './region.js';
import { invalid, isAbsent, listOf, objectOf, optional, stringMap, text } from './shape.js';

interface KeyFamily {
  readonly zone: string;
  readonly region: string;
}

const GA: KeyFamily = {
  zone: 'topology.kubernetes.io/zone',
  region: 'topology.kubernetes.io/region',
};
const BETA: KeyFamily = {
  zone: 'failure-domain.beta.kubernetes.io/zone',
  region: 'failure-domain.beta.kubernetes.io/region',
};

export const IN_TREE_ZONE_KEYS: readonly string[] = [GA.zone, BETA.zone];

const ZONE_SEPARATOR = '__';
const TERMS_FIELD = 'spec.nodeAffinity.required.nodeSelectorTerms';

/** All that says where a PersistentVolume can be used. */
interface Topology {
  readonly terms: readonly NodeTerm[];
  readonly labels: StringMap;
}

const requirementShape = objectOf({ key: text, operator: text, values: optional(listOf(text)) });
const termShape = objectOf({ matchExpressions: optional(listOf(requirementShape)) });
const affinityShape = objectOf({
  required: optional(objectOf({ nodeSelectorTerms: optional(listOf(termShape)) })),
});

export function readTopology({ metadata, spec }: PersistentVolume): Topology {
  optional(objectOf({ labels: optional(stringMap) }))(metadata, 'metadata');
  optional(affinityShape)(spec?.nodeAffinity, 'spec.nodeAffinity');
  return {
    terms: spec?.nodeAffinity?.required?.nodeSelectorTerms ?? [],
    labels: metadata?.labels ?? {},
  };
}

/** Adds no empty affinity and no empty labels. */
export function withTopology(
  volume: PersistentVolume,
  { terms, labels }: Topology,
): PersistentVolume {
  const { metadata, spec } = volume;
  const required = { ...spec?.nodeAffinity?.required, nodeSelectorTerms: terms };
  return {
    ...volume,
    ...(Object.keys(labels).length > 0 && { metadata: { ...metadata, labels } }),
    ...(terms.length > 0 && {
      spec: { ...spec, nodeAffinity: { ...spec?.nodeAffinity, required } },
    }),
  };
}

export function topologyToCsi(topology: Topology, fallbackZone?: string): Topology {
  const { labels } = topology;
  const family = familyOf(topology);
  const terms = family === BETA ? renamed(topology.terms, BETA.region, GA.region) : topology.terms;
  if (requirements(terms, family.zone).some(({ values }) => values?.length)) {
    return { labels, terms: renamed(terms, family.zone, CSI_ZONE_KEY) };
  }

  const zones = distinct((labels[family.zone] ?? '').split(ZONE_SEPARATOR).map((z) => z.trim()));
  if (zones.length === 0 && fallbackZone && allowed(terms, CSI_ZONE_KEY).length === 0) {
    zones.push(fallbackZone);
  }
  if (zones.length === 0) return { labels, terms };
  const toRestrict = terms.length > 0 ? terms : [{}];
  return { labels, terms: toRestrict.map((term) => requiring(term, CSI_ZONE_KEY, zones)) };
}

export function topologyToInTree(topology: Topology): Topology {
  const family = familyOf(topology);
  const terms = renamed(topology.terms, CSI_ZONE_KEY, family.zone).map((term, index) =>
    requirements([term], family.region).length > 0
      ? term
      : requiring(term, family.region, [regionOfTerm(term, family, `${TERMS_FIELD}[${index}]`)]),
  );

  const labels = { ...topology.labels };
  const zones = allowed(terms, family.zone);
  const [region, ...otherRegions] = allowed(terms, family.region);
  if (zones.length > 0) labels[family.zone] ??= zones.join(ZONE_SEPARATOR);
  if (region && otherRegions.length === 0) labels[family.region] ??= region;
  return { terms, labels };
}

/**
 * The zones, sorted, to which a PersistentVolume's node affinity confines it, under any of the
 * three zone keys. Empty if some term names none, so that a Pod could land in the wrong zone.
 */
export function affinityZones(volume: PersistentVolume): string[] {
  const zonesByTerm = readTopology(volume).terms.map((term) =>
    [CSI_ZONE_KEY, ...IN_TREE_ZONE_KEYS].flatMap((key) => allowed([term], key)),
  );
  return zonesByTerm.every((zones) => zones.length > 0) ? distinct(zonesByTerm.flat()) : [];
}

function familyOf({ terms, labels }: Topology): KeyFamily {
  return (
    [GA, BETA].find(({ zone }) => requirements(terms, zone).length > 0) ??
    [GA, BETA].find(({ zone }) => !isAbsent(labels[zone])) ??
    GA
  );
}

function regionOfTerm(term: NodeTerm, family: KeyFamily, field: string): string {
  const regions = distinct(allowed([term], family.zone).map((zone) => regionOfZone(zone, field)));
  const [region, ...others] = regions;
  if (!region) throw invalid(field, 'names neither a zone nor a region');
  if (others.length === 0) return region;
  throw new TranslationError('Conflict', field, `has zones of ${regions.join(' and ')}`);
}

function requirements(
  terms: readonly NodeTerm[],
  key: string,
): NonNullable<NodeTerm['matchExpressions']> {
  return terms.flatMap((term) => term.matchExpressions ?? []).filter((found) => found.key === key);
}

/** The values of `NotIn` are where the volume is not, so only those of `In` count. */
function allowed(terms: readonly NodeTerm[], key: string): string[] {
  return distinct(
    requirements(terms, key).flatMap(({ operator, values }) =>
      operator === 'In' ? (values ?? []) : [],
    ),
  );
}

function renamed(terms: readonly NodeTerm[], from: string, to: string): NodeTerm[] {
  return terms.map((term) => {
    const matchExpressions = term.matchExpressions?.map((requirement) =>
      requirement.key === from ? { ...requirement, key: to } : requirement,
    );
    return matchExpressions ? { ...term, matchExpressions } : term;
  });
}

function requiring(term: NodeTerm, key: string, values: readonly string[]): NodeTerm {
  const requirement = { key, operator: 'In', values: [...values] };
  return { ...term, matchExpressions: [...(term.matchExpressions ?? []), requirement] };
}

function distinct(values: readonly string[]): string[] {
  return [...new Set(values)].filter((value) => value !== '').sort();
}
