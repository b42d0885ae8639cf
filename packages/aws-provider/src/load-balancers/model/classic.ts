import type {
  HealthCheck,
  Listener,
  LoadBalancerAttributes,
} from '@aws-sdk/client-elastic-load-balancing';
import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import { PREFIX, type ServiceAnnotations } from './annotations.js';
import {
  type CommonModel,
  commonModel,
  groupIds,
  localProbePort,
  type ModelContext,
  type Port,
  probePath,
  probePort,
  TRAFFIC_PORT,
} from './common.js';

export interface ClassicModel extends CommonModel {
  readonly kind: 'classic';
  readonly extraSecurityGroups: readonly string[];
  readonly listeners: readonly Listener[];
  readonly healthCheck: HealthCheck;
  readonly attributes: LoadBalancerAttributes;
  readonly proxyProtocol: boolean;
}

export function classicModel(
  service: CloudService,
  annotations: ServiceAnnotations,
  context: ModelContext,
): ClassicModel {
  const common = commonModel(service, annotations, context);
  const needsNlb = `needs an NLB (${PREFIX}type: nlb)`;
  const udp = common.ports.find(({ protocol }) => protocol === 'UDP');
  if (udp) throw new InvalidRequestError(`port ${udp.port} is UDP, which ${needsNlb}`);
  if (annotations.text('target-group-attributes')) {
    throw annotations.invalid('target-group-attributes', `absent, as it ${needsNlb}`);
  }
  const listeners = common.ports
    .filter((port) => port.nodePort)
    .map((port) => listener(port, annotations));
  return {
    ...common,
    kind: 'classic',
    extraSecurityGroups: groupIds(annotations, 'extra-security-groups'),
    listeners,
    healthCheck: healthCheck(service, annotations, context, listeners[0]?.InstancePort ?? 0),
    attributes: attributes(annotations),
    proxyProtocol: annotations.choice('proxy-protocol', ['*']) !== undefined,
    unapplied: annotations.ignored(['eip-allocations', 'private-ipv4-addresses'], `it ${needsNlb}`),
  };
}

function listener(
  { port, nodePort, certificate }: Port,
  annotations: ServiceAnnotations,
): Listener {
  const ports = { LoadBalancerPort: port, InstancePort: nodePort };
  if (!certificate) {
    const protocol = annotations.raw('backend-protocol') === 'http' ? 'HTTP' : 'TCP';
    return { ...ports, Protocol: protocol, InstanceProtocol: protocol };
  }
  const backend = annotations.choice('backend-protocol', ['http', 'https', 'ssl', 'tcp']) ?? 'tcp';
  return {
    ...ports,
    Protocol: backend.startsWith('http') ? 'HTTPS' : 'SSL',
    InstanceProtocol: backend.toUpperCase(),
    SSLCertificateId: certificate,
  };
}

function healthCheck(
  service: CloudService,
  annotations: ServiceAnnotations,
  { config }: ModelContext,
  firstNodePort: number,
): HealthCheck {
  const localPort = localProbePort(service);
  const kubeProxy = localPort ? { port: localPort, path: '/healthz' } : config.sharedProbe;
  const encrypted = /^(https|ssl)$/i.test(annotations.text('backend-protocol') ?? '');
  const protocol =
    annotations.choice('healthcheck-protocol', ['TCP', 'SSL', 'HTTP', 'HTTPS']) ??
    (kubeProxy ? 'HTTP' : encrypted ? 'SSL' : 'TCP');

  let port = probePort(annotations) ?? kubeProxy?.port ?? firstNodePort;
  if (port === TRAFFIC_PORT) port = localPort ? firstNodePort : (kubeProxy?.port ?? firstNodePort);
  const path = protocol.startsWith('HTTP')
    ? (probePath(annotations) ?? kubeProxy?.path ?? '/')
    : '';

  const interval = annotations.integer('healthcheck-interval', 5, 300) ?? 10;
  const timeout = annotations.integer('healthcheck-timeout', 2, 60) ?? 5;
  if (timeout > interval) {
    throw annotations.invalid('healthcheck-timeout', `within the interval of ${interval} seconds`);
  }
  return {
    Target: `${protocol}:${port}${path}`,
    Interval: interval,
    Timeout: timeout,
    HealthyThreshold: annotations.integer('healthcheck-healthy-threshold', 2, 10) ?? 2,
    UnhealthyThreshold: annotations.integer('healthcheck-unhealthy-threshold', 2, 10) ?? 6,
  };
}

function attributes(annotations: ServiceAnnotations): LoadBalancerAttributes {
  const emitInterval = annotations.choice('access-log-emit-interval', ['5', '60']);
  return {
    AccessLog: {
      Enabled: annotations.flag('access-log-enabled'),
      EmitInterval: emitInterval === undefined ? undefined : Number(emitInterval),
      S3BucketName: annotations.text('access-log-s3-bucket-name'),
      S3BucketPrefix: annotations.text('access-log-s3-bucket-prefix'),
    },
    ConnectionDraining: {
      Enabled: annotations.flag('connection-draining-enabled'),
      Timeout: annotations.integer('connection-draining-timeout', 1, 3600),
    },
    ConnectionSettings: {
      IdleTimeout: annotations.integer('connection-idle-timeout', 1, 4000) ?? 60,
    },
    CrossZoneLoadBalancing: { Enabled: annotations.flag('cross-zone-load-balancing-enabled') },
  };
}
