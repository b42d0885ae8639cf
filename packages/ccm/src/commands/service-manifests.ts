import { isRecord, type StringMap, UsageError } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { type ManifestFile, mapDocuments } from './documents.js';
import { isKindName, misspelling } from './spelling.js';

type Fields = Readonly<Record<string, unknown>>;

export interface ServiceManifest {
  readonly metadata: {
    readonly namespace: string;
    readonly name: string;
    readonly annotations?: StringMap;
  };
  readonly spec: Service['spec'];
}

const CHOICES = {
  type: ['LoadBalancer', 'ClusterIP', 'NodePort', 'ExternalName'],
  externalTrafficPolicy: ['Cluster', 'Local'],
  sessionAffinity: ['None', 'ClientIP'],
};
/** The other fields that a plan depends on. */
const SPEC_FIELDS = [
  'ports',
  'loadBalancerClass',
  'loadBalancerIP',
  'loadBalancerSourceRanges',
  'allocateLoadBalancerNodePorts',
  'healthCheckNodePort',
  'ipFamilies',
];

/** The Services in a file of several documents or a `List`. */
export function servicesIn(file: ManifestFile): ServiceManifest[] {
  const { results } = mapDocuments(file, ({ document }) => servicesAmong(document.toJS()));
  const services = results.flat();
  if (services.length > 0) return services;
  throw new UsageError(`${file.name} has no document with "apiVersion: v1" and "kind: Service"`);
}

function servicesAmong(object: unknown): ServiceManifest[] {
  if (object === null) return [];
  if (!isRecord(object)) throw new Error('expected a Kubernetes object');
  requireSpelling(Object.keys(object), ['apiVersion', 'kind', 'items', 'metadata', 'spec']);
  const { apiVersion, kind, items } = object;
  if (typeof kind !== 'string' || typeof apiVersion !== 'string')
    throw new Error('an object needs apiVersion and kind');
  if (!isKindName(kind)) throw new Error('kind may hold only ASCII letters, digits and -');
  requireSpelling([kind, apiVersion], ['Service', 'v1']);
  if (kind.endsWith('List') && Array.isArray(items)) {
    const implied = kind !== 'List' && { apiVersion, kind: kind.slice(0, -'List'.length) };
    return items.flatMap((item: unknown) =>
      servicesAmong(isRecord(item) ? { ...implied, ...item } : item),
    );
  }
  return kind === 'Service' && apiVersion === 'v1' ? [toManifest(object)] : [];
}

function toManifest({ metadata, spec }: Fields): ServiceManifest {
  if (!isRecord(metadata) || typeof metadata.name !== 'string')
    throw new Error('a Service needs metadata.name');
  if (!isRecord(spec)) throw new Error(`Service ${metadata.name} needs a spec`);
  requireSpelling(Object.keys(metadata), ['namespace', 'annotations']);
  const { namespace = 'default', annotations = {} } = withoutNulls(metadata);
  if (typeof namespace !== 'string') throw new Error('metadata.namespace must be quoted');
  if (!isRecord(annotations)) throw new Error('metadata.annotations must be a map');
  for (const [key, value] of Object.entries(annotations)) {
    if (typeof value !== 'string')
      throw new Error(`the annotation ${key} must be quoted, as the API server takes only text`);
  }
  return {
    metadata: { name: metadata.name, namespace, annotations: annotations as StringMap },
    spec: toSpec(withoutNulls(spec)),
  };
}

function toSpec(spec: Fields): Service['spec'] {
  requireSpelling(Object.keys(spec), [...Object.keys(CHOICES), ...SPEC_FIELDS]);
  for (const [field, choices] of Object.entries(CHOICES)) {
    if (field in spec && !choices.includes(spec[field] as string))
      throw new Error(`spec.${field} must be ${choices.join(' or ')}, in that letter case`);
  }
  if (typeof (spec.loadBalancerClass ?? '') !== 'string')
    throw new Error('spec.loadBalancerClass must be quoted');
  const { ports = [], loadBalancerSourceRanges: ranges = [] } = spec;
  if (!Array.isArray(ports) || !ports.every(isRecord)) throw new Error('spec.ports must be a list');
  for (const port of ports) {
    requireSpelling(Object.keys(port), ['name', 'port', 'nodePort', 'protocol']);
    if (!Number.isInteger(port.port) || !Number.isInteger(port.nodePort ?? 0))
      throw new Error('each of spec.ports needs a port number, without quotes');
  }
  if (!Array.isArray(ranges) || !ranges.every((range) => typeof range === 'string'))
    throw new Error('spec.loadBalancerSourceRanges must be a list of CIDRs');
  const checked: Fields = { ...spec, ports: ports.map(withoutNulls) };
  return checked;
}

/** A key without a value is the same as no key. */
function withoutNulls(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
}

function requireSpelling(words: readonly string[], known: readonly string[]): void {
  const found = misspelling(words, known);
  if (found) throw new Error(`${found.written} must be written ${found.meant}`);
}
