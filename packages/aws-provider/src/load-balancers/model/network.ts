import { PREFIX } from './annotations.js';
import {
  type CommonModel,
  commonModel,
  groupIds,
  type ModelContext,
  TRAFFIC_PORT,
} from './common.js';
import { targetGroupName } from './names.js';
import { type NetworkAttributes, readAttributes } from './network-attributes.js';
import {
  portBesideUdp,
  type Probe,
  readProbe,
  udpProbeMessage,
  usualProbe,
} from './network-probe.js';
import type { Port } from './ports.js';
import type { Reading } from './reading.js';

export type NetworkProtocol = 'TCP' | 'UDP' | 'TCP_UDP' | 'TLS';
export type AddressType = 'ipv4' | 'dualstack';

export interface TargetGroupModel {
  readonly name: string;
  readonly protocol: NetworkProtocol;
  readonly nodePort: number;
  readonly probe: Probe;
  /** The Service's health check is invalid, so `probe` is only for a new group. */
  readonly keepsProbe?: boolean;
  /** We chose the probe's port, since the traffic port is UDP. */
  readonly probesBeside?: boolean;
}

export interface NetworkListener {
  readonly port: number;
  readonly protocol: NetworkProtocol;
  /** The first is the default. */
  readonly certificates: readonly string[];
  readonly alpnPolicy?: string;
  readonly targetGroup: TargetGroupModel;
}

export interface KeptPort {
  readonly port: number;
  readonly targetGroup: TargetGroupModel;
}

export interface NetworkModel extends CommonModel, NetworkAttributes {
  readonly kind: 'network';
  readonly securityGroups?: readonly string[];
  readonly listeners: readonly NetworkListener[];
  /** The ports whose settings are invalid. Each gets no listener, and keeps one that it has. */
  readonly keptPorts: readonly KeptPort[];
  /** Absent if the Service does not say. */
  readonly addressType?: AddressType | 'unreadable';
  readonly elasticIps: readonly string[];
  readonly privateIps: readonly string[];
}

const ALPN_POLICIES = ['HTTP1Only', 'HTTP2Only', 'HTTP2Optional', 'HTTP2Preferred', 'None'];

export function networkModel(reading: Reading, context: ModelContext): NetworkModel {
  const common = commonModel(reading, 'network', context);
  const addresses = (
    suffix: Parameters<Reading['list']>[0],
    pattern: RegExp,
    example: string,
  ): string[] => reading.orFault(() => reading.list(suffix, { pattern, example })) ?? [];
  noteUnfollowed(reading);
  return {
    ...common,
    kind: 'network',
    securityGroups: securityGroups(reading, context),
    ...listeners(reading, common, context),
    addressType: addressType(reading),
    elasticIps: addresses(
      'eip-allocations',
      /^eipalloc-\w+$/,
      'eipalloc-0123abcd,eipalloc-4567cdef',
    ),
    privateIps: addresses('private-ipv4-addresses', /^\d+(\.\d+){3}$/, '10.0.1.5,10.0.2.5'),
    ...readAttributes(reading, common.ports),
  };
}

function noteUnfollowed(reading: Reading): void {
  const instead = (attribute: string): string =>
    `on an NLB, set ${attribute} in ${PREFIX}target-group-attributes`;
  reading.ignore(['proxy-protocol'], instead('proxy_protocol_v2.enabled=true'));
  reading.ignore(['connection-draining-timeout'], instead('deregistration_delay.timeout_seconds'));
  reading.ignore(
    ['access-log-emit-interval', 'connection-idle-timeout', 'extra-security-groups'],
    'it is only for a classic ELB',
  );
  const backend = reading.raw('backend-protocol');
  if (backend !== 'ssl' && backend.trim().toLowerCase() !== 'tcp')
    reading.ignore(['backend-protocol'], 'an NLB passes on TCP, or TLS for exactly "ssl"');
}

function securityGroups(reading: Reading, { config }: ModelContext): string[] | undefined {
  if (config.managedNlbGroups) return reading.orFault(() => groupIds(reading, 'security-groups'));
  const why = 'on an NLB it needs NLBSecurityGroupMode = Managed in the cloud config';
  reading.ignore(['security-groups'], why);
  return [];
}

function addressType(reading: Reading): NetworkModel['addressType'] {
  if (!reading.text('ip-address-type'))
    return reading.service.spec?.ipFamilies?.includes('IPv6') ? 'dualstack' : undefined;
  const read = (): AddressType | undefined =>
    reading.choice('ip-address-type', ['ipv4', 'dualstack']);
  return reading.orIgnored(read) ?? 'unreadable';
}

function listeners(
  reading: Reading,
  { ports, service }: CommonModel,
  context: ModelContext,
): Pick<NetworkModel, 'listeners' | 'keptPorts'> {
  const asked = readProbe(reading, context);
  const usual = asked ?? usualProbe(reading, context);
  const alpnPolicy = reading.orIgnored(() => reading.choice('alpn-policy', ALPN_POLICIES));
  const reencrypts = reading.raw('backend-protocol') === 'ssl';
  const isPortChosen = asked !== undefined && reading.text('healthcheck-port') !== undefined;
  const beside = { ...usual, port: portBesideUdp(ports) };

  const toListener = ({ port, nodePort, certificates, protocol }: MergedPort): NetworkListener => {
    const isSecure = certificates.length > 0;
    const cannotPass = protocol === 'UDP' && usual.port === TRAFFIC_PORT;
    if (cannotPass && isPortChosen) reading.warn('HealthCheckCannotPass', udpProbeMessage(port));
    const probesBeside = cannotPass && !isPortChosen;
    const traits = {
      nodePort,
      protocol: isSecure && reencrypts ? 'TLS' : protocol,
      probe: probesBeside ? beside : usual,
    } as const;
    const name = targetGroupName(service, context.cluster.id, port, traits);
    return {
      port,
      protocol: isSecure ? 'TLS' : protocol,
      certificates,
      alpnPolicy: isSecure ? alpnPolicy : undefined,
      targetGroup: { ...traits, name, keepsProbe: !asked, probesBeside },
    };
  };

  const valid = mergeProtocols(reading, ports).map(toListener);
  const served = new Set(valid.map(({ port }) => port));
  const keptPorts = ports.flatMap(({ port, nodePort, protocol }) => {
    if (!nodePort || served.has(port)) return [];
    const { targetGroup } = toListener({ port, nodePort, protocol, certificates: [] });
    return [{ port, targetGroup }];
  });
  return { listeners: valid, keptPorts };
}

interface MergedPort extends Required<Omit<Port, 'protocol'>> {
  readonly protocol: Exclude<NetworkProtocol, 'TLS'>;
}

/** An NLB has one listener a port, so TCP and UDP on the same port become TCP_UDP. */
function mergeProtocols(reading: Reading, ports: readonly Port[]): MergedPort[] {
  const merged = new Map<number, MergedPort>();
  const invalid = new Set(ports.filter((each) => !each.certificates).map(({ port }) => port));
  for (const { port, nodePort, protocol, certificates = [] } of ports) {
    if (!nodePort) continue;
    const twin = merged.get(port);
    merged.set(port, { port, nodePort, certificates, protocol: twin ? 'TCP_UDP' : protocol });
    if (!twin) continue;
    if (twin.nodePort !== nodePort) {
      reading.fault(
        `TCP and UDP on port ${port} must share a node port, but have ${twin.nodePort} and ${nodePort}`,
      );
    } else if (twin.certificates.length + certificates.length > 0) {
      reading.fault(
        `port ${port} has both TCP and UDP, so it cannot have TLS; leave it out of ssl-ports`,
      );
    } else continue;
    invalid.add(port);
  }
  return [...merged.values()].filter(({ port }) => !invalid.has(port));
}
