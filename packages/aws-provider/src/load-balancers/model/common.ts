import {
  type CloudService,
  type CloudWarning,
  InvalidRequestError,
  type ServicePort,
} from '@outtree/cloud-provider-api';
import type { Cloud } from '../../cloud.js';
import { LEGACY_CLUSTER_TAG, SERVICE_TAG, type Tags } from '../../tags.js';
import type { ServiceAnnotations, Suffix } from './annotations.js';
import { loadBalancerName, type ServiceIdentity } from './names.js';
import { sourceRanges } from './source-ranges.js';

export type ModelContext = Pick<Cloud, 'config' | 'cluster' | 'clusterName'>;

export interface Port {
  readonly protocol: 'TCP' | 'UDP';
  readonly port: number;
  /** A port without one gets no listener. */
  readonly nodePort?: number;
  /** Set when TLS ends at the load balancer. */
  readonly certificate?: string;
}

/** What a Service asks of a load balancer of either kind. */
export interface CommonModel {
  readonly name: string;
  readonly service: ServiceIdentity;
  readonly internal: boolean;
  /** IDs or `Name` tags. Empty for discovery. */
  readonly subnets: readonly string[];
  readonly ports: readonly Port[];
  /** Empty when the Service names none. */
  readonly sourceRanges: readonly string[];
  readonly securityGroups: readonly string[];
  readonly tlsPolicy?: string;
  readonly userTags: Tags;
  readonly nodeLabels: ReadonlyMap<string, string>;
  readonly allowReplacement: boolean;
  readonly unapplied: readonly CloudWarning[];
}

/** AWS allows 50. The rest are kept for the tags that say whose the resource is. */
const MAX_USER_TAGS = 48;
/** Far above any quota. Each port takes a rule for each range, and a Service can ask for millions. */
const MAX_RULES = 10_000;

export function commonModel(
  service: CloudService,
  annotations: ServiceAnnotations,
  context: ModelContext,
): Omit<CommonModel, 'unapplied'> {
  const { metadata, spec = {} } = service;
  if ((spec.sessionAffinity ?? 'None') !== 'None') {
    throw new InvalidRequestError('spec.sessionAffinity must be None on AWS load balancers');
  }
  if (spec.loadBalancerIP) {
    throw new InvalidRequestError(
      'spec.loadBalancerIP is not supported on AWS; an NLB takes the eip-allocations annotation',
    );
  }
  const ports = (spec.ports ?? []).map(portReader(annotations));
  if (!ports.some((port) => port.nodePort)) {
    throw new InvalidRequestError('spec.ports needs at least one port with a node port');
  }
  const ranges = sourceRanges(service);
  if (ports.length * ranges.length > MAX_RULES) {
    throw new InvalidRequestError(
      `${ports.length} ports and ${ranges.length} source ranges need more rules than a security group can hold; use fewer`,
    );
  }
  return {
    name: loadBalancerName(metadata),
    service: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
    internal: !['', 'false'].includes(annotations.raw('internal')),
    subnets: annotations.list('subnets'),
    ports,
    sourceRanges: ranges,
    securityGroups: groupIds(annotations, 'security-groups'),
    tlsPolicy: annotations.text('ssl-negotiation-policy'),
    userTags: userTags(annotations, context),
    nodeLabels: annotations.pairs('target-node-labels'),
    allowReplacement: annotations.flag('allow-replacement'),
  };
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

export function probePath(annotations: ServiceAnnotations): string | undefined {
  const path = annotations.text('healthcheck-path');
  if (path === undefined || /^\/\S{0,1000}$/.test(path)) return path;
  throw annotations.invalid('healthcheck-path', 'a path that starts with / and has no spaces');
}

/** The annotations are read once, as they and the list of ports can both be long. */
function portReader(annotations: ServiceAnnotations): (port: ServicePort) => Port {
  const tlsPorts = annotations.list('ssl-ports');
  const selection = new Set(tlsPorts.flatMap((item) => [Number(item), item.toLowerCase()]));
  const selectsAll = tlsPorts.length === 0 || selection.has('*');
  const arn = annotations.text('ssl-cert');
  const isArn = /^arn:\S+$/i.test(arn ?? '');
  return ({ name = '', protocol = 'TCP', port, nodePort }) => {
    if (protocol !== 'TCP' && protocol !== 'UDP') {
      throw new InvalidRequestError(`port ${port} is ${protocol}; AWS balances only TCP and UDP`);
    }
    const selected = selectsAll || selection.has(port) || selection.has(name);
    const certificate = selected && protocol === 'TCP' ? arn : undefined;
    if (certificate && !isArn) throw annotations.invalid('ssl-cert', 'the ARN of one certificate');
    return { protocol, port, nodePort, certificate };
  };
}

function userTags(annotations: ServiceAnnotations, { cluster }: ModelContext): Tags {
  const tags = annotations.pairs('additional-resource-tags');
  for (const key of [cluster.key, SERVICE_TAG]) tags.delete(key);
  if (cluster.owned.has(LEGACY_CLUSTER_TAG)) tags.delete(LEGACY_CLUSTER_TAG);
  const fits = ([key, value]: [string, string]): boolean =>
    key.length <= 128 && value.length <= 256 && !/^aws:/i.test(key);
  if (tags.size <= MAX_USER_TAGS && [...tags].every(fits)) return tags;
  throw annotations.invalid(
    'additional-resource-tags',
    `at most ${MAX_USER_TAGS} key=value pairs of up to 128 and 256 characters, with no aws: key`,
  );
}
