import { type CloudWarning, InvalidRequestError } from '@outtree/cloud-provider-api';
import { PREFIX } from './annotations.js';
import type { Reading } from './reading.js';

export interface Port {
  readonly protocol: 'TCP' | 'UDP';
  readonly port: number;
  /** A port without one gets no listener. */
  readonly nodePort?: number;
  /** Empty unless TLS ends at the load balancer. The first is the default. Absent if unreadable. */
  readonly certificates?: readonly string[];
}

export const NEEDS_NLB = `needs an NLB (${PREFIX}type: nlb)`;

/** Ten times the listeners that AWS allows by default. */
const MAX_PORTS = 1000;
/** A listener takes 25 beside its default. */
const MAX_CERTIFICATES = 26;

/** Leaves out the ports that this kind cannot carry, and throws if that leaves none to serve. */
export function readPorts(reading: Reading, kind: 'classic' | 'network'): Port[] {
  const given = reading.service.spec?.ports ?? [];
  if (given.length > MAX_PORTS)
    throw new InvalidRequestError(
      `spec.ports has ${given.length} ports, and at most ${MAX_PORTS} are read`,
    );
  // The annotations are read once, as they and the list of ports can both be long.
  const tlsPorts = reading.list('ssl-ports');
  const selection = new Set(tlsPorts.map(portKey));
  const selectsAll = tlsPorts.length === 0 || selection.has('*');
  const isSecure = ({ name = '', protocol = 'TCP', port }: (typeof given)[number]): boolean =>
    protocol === 'TCP' && (selectsAll || selection.has(port) || selection.has(name));
  const certificates = given.some(isSecure)
    ? reading.orFault(() => readCertificates(reading, kind))
    : [];

  const ports = given.flatMap((each): Port[] => {
    const { protocol = 'TCP', port, nodePort } = each;
    if (protocol === 'TCP' || (protocol === 'UDP' && kind === 'network'))
      return [{ protocol, port, nodePort, certificates: isSecure(each) ? certificates : [] }];
    const why = protocol === 'UDP' ? `, which ${NEEDS_NLB}` : '; AWS balances only TCP and UDP';
    reading.fault(`port ${port} is ${protocol}${why}`);
    return [];
  });
  if (!ports.some((port) => port.nodePort)) {
    const isUnfit = ports.length === 0 && given.length > 0;
    throw new InvalidRequestError(
      isUnfit ? reading.faults.join('; ') : 'spec.ports needs at least one port with a node port',
    );
  }

  const lacking = ports.filter(({ nodePort }) => !nodePort).map(({ port }) => port);
  if (lacking.length > 0)
    reading.warn('PortNotServed', `port ${lacking.join(', ')} has no node port, so no listener`);
  if (!reading.text('ssl-cert')) {
    const why = `without ${PREFIX}ssl-cert the load balancer encrypts nothing`;
    reading.ignore(['ssl-ports', 'ssl-negotiation-policy', 'alpn-policy'], why);
  } else {
    const present = new Set(given.filter(isSecure).flatMap(({ name, port }) => [name, port]));
    const unmatched = tlsPorts.filter((item) => item !== '*' && !present.has(portKey(item)));
    if (unmatched.length > 0) {
      const message = `annotation ${PREFIX}ssl-ports names ${JSON.stringify(unmatched.join().slice(0, 200))}, which is no TCP port of the Service, so a port that you meant may have no TLS`;
      reading.warn('AnnotationIgnored', message);
    } else if (present.size === 0) reading.ignore(['ssl-cert'], 'the Service has no TCP port');
  }
  return ports;
}

/** A port's name always has a letter. */
function portKey(item: string): string | number {
  return /^\+?\d+$/.test(item) ? Number(item) : item.toLowerCase();
}

function readCertificates(reading: Reading, kind: 'classic' | 'network'): string[] {
  const arns = reading.list('ssl-cert');
  const most = kind === 'classic' ? 1 : MAX_CERTIFICATES;
  if (arns.length <= most && arns.every((arn) => /^arn:\S+$/i.test(arn))) return arns;
  throw reading.invalid(
    'ssl-cert',
    kind === 'classic'
      ? `the ARN of one certificate, as more than one ${NEEDS_NLB}`
      : `the ARNs of up to ${most} certificates, separated by commas`,
  );
}

export function portNotClosed(port = 0): CloudWarning {
  const message = `port ${port} stays open until the port that takes its node port can be served; to close it now, give that one another node port`;
  return { reason: 'PortNotClosed', message };
}

/** For a listener that is needed only while another one changes. */
export function sparePort(taken: readonly (number | undefined)[]): number {
  const used = new Set(taken);
  let port = 65535;
  while (used.has(port)) port--;
  return port;
}
