import type {
  AccessLog,
  HealthCheck,
  Listener,
  LoadBalancerAttributes,
} from '@aws-sdk/client-elastic-load-balancing';
import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { PREFIX } from './annotations.js';
import {
  type CommonModel,
  commonModel,
  groupIds,
  localProbePort,
  type ModelContext,
  probePath,
  probePort,
  TRAFFIC_PORT,
} from './common.js';
import { NEEDS_NLB, type Port } from './ports.js';
import type { Reading } from './reading.js';

export interface ClassicModel extends CommonModel {
  readonly kind: 'classic';
  readonly groups?: { readonly given: readonly string[]; readonly extra: readonly string[] };
  /** A port whose settings are invalid has none here, and keeps the one that it has. */
  readonly listeners: readonly Listener[];
  readonly healthCheck: Partial<HealthCheck>;
  readonly attributes: LoadBalancerAttributes;
  readonly proxyProtocol?: boolean;
}

export function classicModel(reading: Reading, context: ModelContext): ClassicModel {
  const common = commonModel(reading, 'classic', context);
  const served = common.ports.filter((port) => port.nodePort);
  noteUnfollowed(reading);
  return {
    ...common,
    kind: 'classic',
    groups: reading.orFault(() => ({
      given: groupIds(reading, 'security-groups'),
      extra: groupIds(reading, 'extra-security-groups'),
    })),
    listeners: served.flatMap((port) => reading.orFault(() => listener(port, reading)) ?? []),
    healthCheck: {
      ...reading.orFault(() => probeTarget(reading, context, served[0]?.nodePort ?? 0)),
      ...reading.orFault(() => probeTiming(reading)),
    },
    attributes: attributes(reading),
    proxyProtocol: reading.orFault(() => reading.choice('proxy-protocol', ['*']) !== undefined),
  };
}

function noteUnfollowed(reading: Reading): void {
  reading.ignore(
    [
      'alpn-policy',
      'attributes',
      'eip-allocations',
      'healthcheck-success-codes',
      'private-ipv4-addresses',
      'target-group-attributes',
    ],
    `it ${NEEDS_NLB}`,
  );
  if (reading.text('ip-address-type')?.toLowerCase() !== 'ipv4')
    reading.ignore(['ip-address-type'], `it ${NEEDS_NLB}`);
  if (reading.service.spec?.ipFamilies?.includes('IPv6'))
    reading.warn('IPv6NotEnabled', `the load balancer is IPv4 only: IPv6 ${NEEDS_NLB}`);
  if (!reading.text('connection-draining-enabled'))
    reading.ignore(['connection-draining-timeout'], `set ${PREFIX}connection-draining-enabled`);
  const backend = reading.raw('backend-protocol');
  if (!reading.text('ssl-cert') && backend !== 'http' && !/^\s*(https|ssl|tcp)\s*$/i.test(backend))
    reading.ignore(['backend-protocol'], 'without TLS, only exactly "http" changes the listeners');
}

function listener({ port, nodePort, certificates }: Port, reading: Reading): Listener | undefined {
  if (!certificates) return undefined;
  const ports = { LoadBalancerPort: port, InstancePort: nodePort };
  if (certificates.length === 0) {
    const protocol = reading.raw('backend-protocol') === 'http' ? 'HTTP' : 'TCP';
    return { ...ports, Protocol: protocol, InstanceProtocol: protocol };
  }
  const backend = reading.choice('backend-protocol', ['http', 'https', 'ssl', 'tcp']) ?? 'tcp';
  return {
    ...ports,
    Protocol: backend.startsWith('http') ? 'HTTPS' : 'SSL',
    InstanceProtocol: backend.toUpperCase(),
    SSLCertificateId: certificates[0],
  };
}

function probeTarget(
  reading: Reading,
  { config }: ModelContext,
  firstNodePort: number,
): Pick<HealthCheck, 'Target'> {
  const localPort = localProbePort(reading.service);
  const kubeProxy = localPort ? { port: localPort, path: '/healthz' } : config.sharedProbe;
  const encrypted = /^(https|ssl)$/i.test(reading.text('backend-protocol') ?? '');
  const protocol =
    reading.choice('healthcheck-protocol', ['TCP', 'SSL', 'HTTP', 'HTTPS']) ??
    (kubeProxy ? 'HTTP' : encrypted ? 'SSL' : 'TCP');

  let port = probePort(reading) ?? kubeProxy?.port ?? firstNodePort;
  if (port === TRAFFIC_PORT) port = localPort ? firstNodePort : (kubeProxy?.port ?? firstNodePort);
  const path = probePath(reading, protocol, kubeProxy?.path ?? '/') ?? '';
  return { Target: `${protocol}:${port}${path}` };
}

function probeTiming(reading: Reading): Omit<HealthCheck, 'Target'> {
  const Interval = reading.integer('healthcheck-interval', 5, 300) ?? 10;
  const Timeout = reading.integer('healthcheck-timeout', 2, 60) ?? 5;
  if (Timeout >= Interval) {
    throw new InvalidRequestError(
      `the health check's timeout of ${Timeout} seconds must be below its interval of ${Interval}; change ${PREFIX}healthcheck-timeout or ${PREFIX}healthcheck-interval`,
    );
  }
  return {
    Interval,
    Timeout,
    HealthyThreshold: reading.integer('healthcheck-healthy-threshold', 2, 10) ?? 2,
    UnhealthyThreshold: reading.integer('healthcheck-unhealthy-threshold', 2, 10) ?? 6,
  };
}

function attributes(reading: Reading): LoadBalancerAttributes {
  return {
    AccessLog: reading.orFault(() => accessLog(reading)),
    ConnectionDraining: reading.orFault(() => ({
      Enabled: reading.flag('connection-draining-enabled'),
      Timeout: reading.integer('connection-draining-timeout', 1, 3600),
    })),
    ConnectionSettings: reading.orFault(() => ({
      IdleTimeout: reading.integer('connection-idle-timeout', 1, 4000) ?? 60,
    })),
    CrossZoneLoadBalancing: reading.orFault(() => ({
      Enabled: reading.flag('cross-zone-load-balancing-enabled'),
    })),
  };
}

function accessLog(reading: Reading): AccessLog {
  const emitInterval = reading.choice('access-log-emit-interval', ['5', '60']);
  return {
    Enabled: reading.flag('access-log-enabled'),
    EmitInterval: emitInterval === undefined ? undefined : Number(emitInterval),
    S3BucketName: reading.text('access-log-s3-bucket-name'),
    S3BucketPrefix: reading.text('access-log-s3-bucket-prefix'),
  };
}
