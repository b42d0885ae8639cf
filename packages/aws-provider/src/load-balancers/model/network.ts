import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import type { ServiceAnnotations } from './annotations.js';
import {
  type CommonModel,
  commonModel,
  localProbePort,
  type ModelContext,
  type Port,
  probePath,
  probePort,
  TRAFFIC_PORT,
} from './common.js';
import { targetGroupName } from './names.js';

export type NetworkProtocol = 'TCP' | 'UDP' | 'TCP_UDP' | 'TLS';

export interface Probe {
  readonly protocol: 'TCP' | 'HTTP' | 'HTTPS';
  /** A number, or `traffic-port`. */
  readonly port: string;
  readonly path?: string;
  readonly interval: number;
  /** Absent for AWS's default. */
  readonly timeout?: number;
  readonly healthyThreshold: number;
  readonly unhealthyThreshold: number;
}

export interface TargetGroupModel {
  readonly name: string;
  readonly protocol: NetworkProtocol;
  readonly nodePort: number;
  readonly probe: Probe;
}

export interface NetworkListener {
  readonly port: number;
  readonly protocol: NetworkProtocol;
  readonly certificate?: string;
  readonly targetGroup: TargetGroupModel;
}

export interface NetworkModel extends CommonModel {
  readonly kind: 'network';
  readonly listeners: readonly NetworkListener[];
  readonly wantsIpv6: boolean;
  readonly elasticIps: readonly string[];
  readonly privateIps: readonly string[];
  readonly attributes: ReadonlyMap<string, string>;
  readonly targetGroupAttributes: ReadonlyMap<string, string>;
}

const PRESERVE_CLIENT_IP = 'preserve_client_ip.enabled';
const TARGET_GROUP_ATTRIBUTES = [PRESERVE_CLIENT_IP, 'proxy_protocol_v2.enabled'];

export function networkModel(
  service: CloudService,
  annotations: ServiceAnnotations,
  context: ModelContext,
): NetworkModel {
  const common = commonModel(service, annotations, context);
  if (annotations.text('extra-security-groups')) {
    throw annotations.invalid('extra-security-groups', 'absent on an NLB; use security-groups');
  }
  const { timeout, ...probe } = probeOf(service, annotations, context);
  const timeoutFits =
    timeout === undefined || (timeout >= 2 && timeout <= Math.min(120, probe.interval));

  const listeners = mergeProtocols(common.ports).map(
    ({ port, nodePort, certificate, protocol }) => {
      const reencrypt = certificate && annotations.raw('backend-protocol') === 'ssl';
      const traits = {
        nodePort,
        protocol: reencrypt ? 'TLS' : protocol,
        probe: { ...probe, timeout: timeoutFits ? timeout : undefined },
      } as const;
      const name = targetGroupName(common.service, context.cluster.id, port, traits);
      const frontend: NetworkProtocol = certificate ? 'TLS' : protocol;
      return { port, protocol: frontend, certificate, targetGroup: { ...traits, name } };
    },
  );

  return {
    ...common,
    kind: 'network',
    listeners,
    wantsIpv6: service.spec?.ipFamilies?.includes('IPv6') ?? false,
    elasticIps: annotations.list('eip-allocations', {
      pattern: /^eipalloc-\w+$/,
      example: 'eipalloc-0123abcd,eipalloc-4567cdef',
    }),
    privateIps: annotations.list('private-ipv4-addresses', {
      pattern: /^\d+(\.\d+){3}$/,
      example: '10.0.1.5,10.0.2.5',
    }),
    attributes: attributes(annotations),
    targetGroupAttributes: targetGroupAttributes(annotations, common.ports),
    unapplied: [
      ...annotations.ignored(
        ['proxy-protocol'],
        'on an NLB, set proxy_protocol_v2.enabled=true in target-group-attributes',
      ),
      // Upstream never reads this value, so a Service with a bad one may be in use.
      ...annotations.ignored(
        timeoutFits ? [] : ['healthcheck-timeout'],
        `it must be from 2 to ${Math.min(120, probe.interval)} seconds`,
      ),
    ],
  };
}

interface MergedPort extends Pick<Port, 'port' | 'certificate'> {
  readonly nodePort: number;
  readonly protocol: Exclude<NetworkProtocol, 'TLS'>;
}

/** An NLB has one listener a port, so TCP and UDP on the same port become TCP_UDP. */
function mergeProtocols(ports: readonly Port[]): MergedPort[] {
  const merged = new Map<number, MergedPort>();
  for (const { port, nodePort, protocol, certificate } of ports) {
    if (!nodePort) continue;
    const twin = merged.get(port);
    if (twin && twin.nodePort !== nodePort) {
      throw new InvalidRequestError(
        `TCP and UDP on port ${port} must share a node port, but have ${twin.nodePort} and ${nodePort}`,
      );
    }
    if (twin && (twin.certificate ?? certificate)) {
      throw new InvalidRequestError(
        `port ${port} has both TCP and UDP, so it cannot have TLS; leave it out of ssl-ports`,
      );
    }
    merged.set(port, { port, nodePort, certificate, protocol: twin ? 'TCP_UDP' : protocol });
  }
  return [...merged.values()];
}

function probeOf(
  service: CloudService,
  annotations: ServiceAnnotations,
  { config: { sharedProbe } }: ModelContext,
): Probe {
  const localPort = localProbePort(service);
  const protocol =
    annotations.choice('healthcheck-protocol', ['TCP', 'HTTP', 'HTTPS']) ??
    (localPort ? 'HTTP' : 'TCP');
  const threshold = localPort ? 2 : 3;
  const probe: Probe = {
    protocol,
    port: String(probePort(annotations) ?? localPort ?? TRAFFIC_PORT),
    path:
      protocol === 'TCP' ? undefined : (probePath(annotations) ?? (localPort ? '/healthz' : '/')),
    interval: annotations.integer('healthcheck-interval', 5, 300) ?? (localPort ? 10 : 30),
    timeout: annotations.integer('healthcheck-timeout', 0, 2 ** 31 - 1),
    healthyThreshold: annotations.integer('healthcheck-healthy-threshold', 2, 10) ?? threshold,
    unhealthyThreshold: annotations.integer('healthcheck-unhealthy-threshold', 2, 10) ?? threshold,
  };
  if (localPort !== undefined || !sharedProbe) return probe;
  return { ...probe, protocol: 'HTTP', port: String(sharedProbe.port), path: sharedProbe.path };
}

function attributes(annotations: ServiceAnnotations): Map<string, string> {
  const crossZone = annotations.flag('cross-zone-load-balancing-enabled');
  const logging = annotations.flag('access-log-enabled');
  const wanted = new Map([
    ['load_balancing.cross_zone.enabled', String(crossZone)],
    ['access_logs.s3.enabled', String(logging)],
  ]);
  if (logging) {
    wanted.set('access_logs.s3.bucket', annotations.text('access-log-s3-bucket-name') ?? '');
    wanted.set('access_logs.s3.prefix', annotations.text('access-log-s3-bucket-prefix') ?? '');
  }
  return wanted;
}

function targetGroupAttributes(
  annotations: ServiceAnnotations,
  ports: readonly Port[],
): Map<string, string> {
  const written = [...annotations.pairs('target-group-attributes')];
  const wanted = new Map(written.map(([key, value]) => [key, value.toLowerCase()]));
  for (const [key, value] of wanted) {
    if (TARGET_GROUP_ATTRIBUTES.includes(key) && /^(true|false)$/.test(value)) continue;
    const allowed = `${TARGET_GROUP_ATTRIBUTES.join(' or ')}, each =true or =false`;
    throw annotations.invalid('target-group-attributes', allowed);
  }
  if (wanted.get(PRESERVE_CLIENT_IP) === 'false' && ports.some((port) => port.protocol === 'UDP')) {
    throw annotations.invalid('target-group-attributes', `${PRESERVE_CLIENT_IP}=true with UDP`);
  }
  return wanted;
}
