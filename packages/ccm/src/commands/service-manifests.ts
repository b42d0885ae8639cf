import { randomUUID } from 'node:crypto';
import {
  annotationOf,
  isRecord,
  messageOf,
  readTextFile,
  type StringMap,
  UsageError,
} from '@outtree/controller-framework';
import type { Service, ServicePort } from '@outtree/controller-framework/kinds';
import { LineCounter, parseAllDocuments } from 'yaml';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const FIRST_NODE_PORT = 30_000;

export interface ServiceManifest {
  readonly metadata: {
    readonly namespace: string;
    readonly name: string;
    readonly annotations?: StringMap;
  };
  readonly spec: Service['spec'];
}

/** The Services in a YAML or JSON file of several documents or a `List`. */
export function readServices(path: string): ServiceManifest[] {
  const text = readTextFile('filename', path === '-' ? '/dev/stdin' : path).replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const fail = (offset: number, problem: string): UsageError =>
    new UsageError(`--filename: ${path}:${lineCounter.linePos(offset).line}: ${problem}`);
  const services = parseAllDocuments(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
  }).flatMap((document) => {
    const [error] = document.errors;
    if (error)
      throw fail(error.pos[0], `not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`);
    try {
      const content: unknown = document.toJS();
      const objects: unknown[] =
        isRecord(content) && Array.isArray(content.items) ? content.items : [content];
      return objects
        .filter(isRecord)
        .filter(({ kind, apiVersion }) => kind === 'Service' && apiVersion === 'v1')
        .map(toManifest);
    } catch (problem) {
      throw fail(document.contents?.range[0] ?? 0, messageOf(problem));
    }
  });
  if (services.length === 0)
    throw new UsageError(
      `--filename: ${path} has no document with "apiVersion: v1" and "kind: Service"`,
    );
  return services;
}

function toManifest({ metadata, spec }: Readonly<Record<string, unknown>>): ServiceManifest {
  if (!isRecord(metadata) || typeof metadata.name !== 'string')
    throw new Error('a Service needs metadata.name');
  if (!isRecord(spec)) throw new Error(`Service ${metadata.name} needs a spec`);
  const { name, namespace, annotations } = metadata;
  for (const [key, value] of Object.entries(isRecord(annotations) ? annotations : {})) {
    if (typeof value !== 'string')
      throw new Error(`the annotation ${key} must be quoted, as the API server takes only text`);
  }
  const { type = 'ClusterIP', ports = [], loadBalancerSourceRanges: ranges } = spec;
  if (!['ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'].includes(type as string)) {
    throw new Error(
      'spec.type must be LoadBalancer, ClusterIP, NodePort or ExternalName, in that letter case',
    );
  }
  if (
    !Array.isArray(ports) ||
    !ports.every(
      (port) =>
        isRecord(port) && Number.isInteger(port.port) && Number.isInteger(port.nodePort ?? 0),
    )
  ) {
    throw new Error('spec.ports must be a list, each with a port number');
  }
  if (ranges && !(Array.isArray(ranges) && ranges.every((range) => typeof range === 'string')))
    throw new Error('spec.loadBalancerSourceRanges must be a list of CIDRs');
  return {
    metadata: {
      name,
      namespace: typeof namespace === 'string' ? namespace : 'default',
      annotations: (annotations ?? undefined) as StringMap | undefined,
    },
    spec,
  };
}

/** The Service as `kubectl apply` would leave it. A new one's UID and node ports are guesses. */
export function asApplied(
  { metadata, spec }: ServiceManifest,
  live: Service | undefined,
  others: readonly Service[],
): Service {
  const taken = new Set(
    [...others, { spec }].flatMap((service) => [
      service.spec.healthCheckNodePort,
      ...(service.spec.ports ?? []).map(({ nodePort }) => nodePort),
    ]),
  );
  const freePort = (): number => {
    let port = FIRST_NODE_PORT;
    while (taken.has(port)) port++;
    taken.add(port);
    return port;
  };
  const ports: ServicePort[] = [];
  for (const port of spec.ports ?? []) {
    const twin = [...(live?.spec.ports ?? []), ...ports].find((other) => other.port === port.port);
    const allocates = spec.allocateLoadBalancerNodePorts !== false;
    ports.push({
      protocol: 'TCP',
      ...port,
      nodePort: port.nodePort ?? twin?.nodePort ?? (allocates ? freePort() : undefined),
    });
  }
  const healthCheckNodePort =
    spec.externalTrafficPolicy === 'Local'
      ? (spec.healthCheckNodePort ?? live?.spec.healthCheckNodePort ?? freePort())
      : undefined;
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      uid: randomUUID(),
      resourceVersion: '',
      creationTimestamp: '',
      ...live?.metadata,
      ...metadata,
      annotations: { ...foreignAnnotations(live), ...metadata.annotations },
    },
    spec: {
      externalTrafficPolicy: 'Cluster',
      sessionAffinity: 'None',
      ipFamilies: live?.spec.ipFamilies ?? ['IPv4'],
      ...spec,
      ports,
      healthCheckNodePort,
    },
    status: live?.status ?? {},
  };
}

/** `kubectl apply` removes only the annotations that an earlier apply set. */
function foreignAnnotations(live: Service | undefined): StringMap {
  const applied = JSON.parse(
    (live && annotationOf(live, LAST_APPLIED)) ?? '{}',
  ) as Partial<ServiceManifest>;
  return Object.fromEntries(
    Object.entries(live?.metadata.annotations ?? {}).filter(
      ([key]) => annotationOf(applied, key) === undefined,
    ),
  );
}
