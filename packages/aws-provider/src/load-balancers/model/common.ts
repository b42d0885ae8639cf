import {
  type CloudService,
  type CloudWarning,
  InvalidRequestError,
} from '@outtree/cloud-provider-api';
import type { Cloud } from '../../cloud.js';
import { LEGACY_CLUSTER_TAG, SERVICE_TAG, type Tags } from '../../tags.js';
import { PREFIX, type ServiceAnnotations, type Suffix } from './annotations.js';
import { loadBalancerName, type ServiceIdentity } from './names.js';
import { type Port, readPorts } from './ports.js';
import type { Reading } from './reading.js';
import { sourceRanges } from './source-ranges.js';

export type ModelContext = Pick<Cloud, 'config' | 'cluster' | 'clusterName'>;

/** Who may connect. With both lists empty, everyone may. */
export interface Clients {
  readonly ranges: readonly string[];
  readonly prefixLists: readonly string[];
}

/** What a Service asks of a load balancer of either kind. What is absent is left as it is. */
export interface CommonModel {
  readonly name: string;
  readonly service: ServiceIdentity;
  readonly internal: boolean;
  /** IDs or `Name` tags. Empty for discovery. */
  readonly subnets: readonly string[];
  readonly ports: readonly Port[];
  readonly clients?: Clients;
  readonly tlsPolicy?: string;
  readonly userTags?: Tags;
  readonly nodeLabels: ReadonlyMap<string, string>;
  readonly allowReplacement: boolean;
  /** The settings that are invalid, each as a message. */
  readonly faults: readonly string[];
  readonly unapplied: readonly CloudWarning[];
}

/** AWS allows 50. The rest are kept for the tags that say whose the resource is. */
const MAX_USER_TAGS = 48;
/** ELB is stricter than EC2, which takes any character. */
const TAG_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$/u;
/** Far above any quota. Each port takes a rule for each range, and a Service can ask for millions. */
const MAX_RULES = 10_000;

export function commonModel(
  reading: Reading,
  kind: 'classic' | 'network',
  context: ModelContext,
): CommonModel {
  const { metadata, spec = {} } = reading.service;
  const ports = readPorts(reading, kind);
  if ((spec.sessionAffinity ?? 'None') !== 'None')
    reading.fault('spec.sessionAffinity must be None on AWS load balancers');
  if (spec.loadBalancerIP) {
    reading.fault(
      'spec.loadBalancerIP is not supported on AWS; an NLB takes the eip-allocations annotation',
    );
  }
  return {
    name: loadBalancerName(metadata),
    service: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
    internal: isInternal(reading),
    subnets: reading.list('subnets'),
    ports,
    clients: reading.orFault(() => clients(reading, ports)),
    tlsPolicy: reading.text('ssl-negotiation-policy'),
    userTags: reading.orFault(() => userTags(reading, context)),
    nodeLabels: reading.pairs('target-node-labels'),
    allowReplacement: reading.orFault(() => reading.flag('allow-replacement')) ?? false,
    faults: reading.faults,
    unapplied: reading.unapplied,
  };
}

/** Upstream reads only this annotation, and not `scheme`. */
export function isInternalToUpstream(annotations: ServiceAnnotations): boolean {
  return !['', 'false'].includes(annotations.raw('internal'));
}

/** Where the two annotations disagree, the safer one wins. */
function isInternal(reading: Reading): boolean {
  const scheme = reading.orFault(() => reading.choice('scheme', ['internal', 'internet-facing']));
  if (!isInternalToUpstream(reading)) return scheme === 'internal';
  if (scheme === 'internet-facing') reading.ignore(['scheme'], `${PREFIX}internal overrides it`);
  if (scheme !== 'internal' && /^(false|f|no|off|0)$/i.test(reading.text('internal') ?? '')) {
    const message = `annotation ${PREFIX}internal is "${reading.raw('internal')}", which makes the load balancer internal; only "false" does not`;
    reading.warn('AnnotationIgnored', message);
  }
  return true;
}

function clients(reading: Reading, ports: readonly Port[]): Clients {
  const ranges = sourceRanges(reading.service);
  const prefixLists = reading.list('security-group-prefix-lists', {
    pattern: /^pl-[\da-f]+$/,
    example: 'pl-0123abcd,pl-4567cdef',
  });
  const count = ranges.length + prefixLists.length;
  if (ports.length * count <= MAX_RULES) return { ranges, prefixLists };
  throw new InvalidRequestError(
    `${ports.length} ports and ${count} source ranges need more rules than a security group can hold; use fewer`,
  );
}

/** Clients that could not be read count as restricted, since that is what was tried. */
export function restrictsClients({ clients: given }: CommonModel, anywhere: string): boolean {
  if (!given) return true;
  return given.ranges.length + given.prefixLists.length > 0 && !given.ranges.includes(anywhere);
}

export function groupIds(annotations: ServiceAnnotations, suffix: Suffix): string[] {
  return annotations.list(suffix, { pattern: /^sg-\w+$/, example: 'sg-0123abcd,sg-4567cdef' });
}

/** The port of kube-proxy's check for local endpoints, under traffic policy Local. */
export function localProbePort({ spec }: CloudService): number | undefined {
  const port = spec?.externalTrafficPolicy === 'Local' ? spec.healthCheckNodePort : undefined;
  return port === 0 ? undefined : port;
}

export const TRAFFIC_PORT = 'traffic-port';

export function probePort(
  annotations: ServiceAnnotations,
): number | typeof TRAFFIC_PORT | undefined {
  if (annotations.text('healthcheck-port')?.toLowerCase() === TRAFFIC_PORT) return TRAFFIC_PORT;
  return annotations.integer('healthcheck-port', 1, 65535, `, or ${TRAFFIC_PORT}`);
}

/** Only HTTP and HTTPS have one. */
export function probePath(reading: Reading, protocol: string, usual: string): string | undefined {
  if (!protocol.startsWith('HTTP')) {
    const why = `the health check is ${protocol}; set ${PREFIX}healthcheck-protocol to HTTP`;
    reading.ignore(['healthcheck-path'], why);
    return undefined;
  }
  const path = reading.text('healthcheck-path') ?? usual;
  if (path === usual || /^\/\S{0,1000}$/.test(path)) return path;
  throw reading.invalid('healthcheck-path', 'a path that starts with / and has no spaces');
}

function userTags(annotations: ServiceAnnotations, { cluster }: ModelContext): Tags {
  const tags = annotations.pairs('additional-resource-tags');
  for (const key of [cluster.key, SERVICE_TAG]) tags.delete(key);
  if (cluster.owned.has(LEGACY_CLUSTER_TAG)) tags.delete(LEGACY_CLUSTER_TAG);
  const fits = ([key, value]: [string, string]): boolean =>
    key.length <= 128 && value.length <= 256 && !/^aws:/i.test(key) && TAG_TEXT.test(key + value);
  if (tags.size <= MAX_USER_TAGS && [...tags].every(fits)) return tags;
  throw annotations.invalid(
    'additional-resource-tags',
    `at most ${MAX_USER_TAGS} key=value pairs of up to 128 and 256 letters, digits, spaces and _.:/=+-@, with no aws: key`,
  );
}
