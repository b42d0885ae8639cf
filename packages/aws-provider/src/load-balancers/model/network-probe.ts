import { PREFIX } from './annotations.js';
import { localProbePort, type ModelContext, probePath, probePort, TRAFFIC_PORT } from './common.js';
import type { Port } from './ports.js';
import { Reading } from './reading.js';

export interface Probe {
  readonly protocol: 'TCP' | 'HTTP' | 'HTTPS';
  /** A number, or `traffic-port`. */
  readonly port: string;
  readonly path?: string;
  readonly interval: number;
  /** Absent for AWS's default, or to leave it as it is. So are the codes. */
  readonly timeout?: number;
  readonly successCodes?: string;
  readonly healthyThreshold: number;
  readonly unhealthyThreshold: number;
}

const KUBE_PROXY_HEALTH_PORT = 10256;

/** Gives `undefined` if a setting is invalid. */
export function readProbe(reading: Reading, context: ModelContext): Probe | undefined {
  const probe = reading.orFault(() => upstreamsProbe(reading, context));
  if (!probe) return undefined;
  const isHttp = probe.protocol !== 'TCP';
  if (!isHttp) reading.ignore(['healthcheck-success-codes'], 'the health check is TCP');
  return {
    ...probe,
    timeout: reading.orIgnored(() =>
      reading.integer('healthcheck-timeout', 2, Math.min(120, probe.interval)),
    ),
    successCodes: isHttp ? reading.orIgnored(() => successCodes(reading)) : undefined,
  };
}

/** For a new target group of a Service whose own settings are invalid. */
export function usualProbe({ service }: Reading, context: ModelContext): Probe {
  const metadata = { ...service.metadata, annotations: {} };
  return upstreamsProbe(new Reading({ ...service, metadata }), context);
}

/** Every probe is over TCP, which a UDP port cannot answer. Another port of the Node must. */
export function portBesideUdp(ports: readonly Port[]): string {
  const tcp = ports.find(({ protocol, nodePort }) => protocol === 'TCP' && nodePort);
  return String(tcp?.nodePort ?? KUBE_PROXY_HEALTH_PORT);
}

function upstreamsProbe(reading: Reading, { config: { sharedProbe } }: ModelContext): Probe {
  const localPort = localProbePort(reading.service);
  const threshold = localPort ? 2 : 3;
  const timing = {
    interval: reading.integer('healthcheck-interval', 5, 300) ?? (localPort ? 10 : 30),
    healthyThreshold: reading.integer('healthcheck-healthy-threshold', 2, 10) ?? threshold,
    unhealthyThreshold: reading.integer('healthcheck-unhealthy-threshold', 2, 10) ?? threshold,
  };
  if (sharedProbe && !localPort) {
    reading.ignore(
      ['healthcheck-protocol', 'healthcheck-port', 'healthcheck-path'],
      "on an NLB, the cloud config's Shared probe mode overrides it",
    );
    return { ...timing, protocol: 'HTTP', port: String(sharedProbe.port), path: sharedProbe.path };
  }
  const protocol =
    reading.choice('healthcheck-protocol', ['TCP', 'HTTP', 'HTTPS']) ??
    (localPort ? 'HTTP' : 'TCP');
  return {
    ...timing,
    protocol,
    port: String(probePort(reading) ?? localPort ?? TRAFFIC_PORT),
    path: probePath(reading, protocol, localPort ? '/healthz' : '/'),
  };
}

function successCodes(reading: Reading): string | undefined {
  const codes = reading.text('healthcheck-success-codes')?.replaceAll(' ', '');
  if (codes === undefined || /^[2-5]\d\d(-[2-5]\d\d|(,[2-5]\d\d){0,100})$/.test(codes))
    return codes;
  throw reading.invalid(
    'healthcheck-success-codes',
    'codes from 200 to 599, as 200,204 or 200-399',
  );
}

export function udpProbeMessage(port: number): string {
  return `the health check of UDP port ${port} is made over TCP on the same port, so it cannot pass and every Node gets traffic, dead or not; set ${PREFIX}healthcheck-port to a TCP port, such as kube-proxy's ${KUBE_PROXY_HEALTH_PORT}`;
}
