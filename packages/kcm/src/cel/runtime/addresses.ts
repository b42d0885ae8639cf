// IP addresses and ranges. The identity of each is its canonical text.
import { isIPv6 } from 'node:net';
import { Cidr } from '@outtree/controller-framework';
import { Boxed, fail, type Functions, succeeds } from './values.js';

type Ip = Boxed<Cidr>;
/** Unlike a `Cidr`, it keeps its host bits. */
type Range = Boxed<{ readonly host: Cidr; readonly network: Cidr }>;

const MAPPED_IPV4 = Cidr.parse('::ffff:0:0/96');
const UNSPECIFIED = '0.0.0.0/32 ::/128';
const LOOPBACK = '127.0.0.0/8 ::1/128';
const LINK_LOCAL = '169.254.0.0/16 fe80::/10';
const MULTICAST = '224.0.0.0/4 ff00::/8 255.255.255.255/32';

function ip(text: string): Ip {
  // The URL parser spells an IPv4 tail in hex, where `Cidr` would read `::1.2.3.4` as mapped.
  const host = Cidr.ofAddress(
    isIPv6(text) ? new URL(`http://[${text}]`).hostname.slice(1, -1) : text,
  );
  if (!host || MAPPED_IPV4.contains(host))
    return fail(`${JSON.stringify(text)} is not an IP address`);
  return new Boxed('net.IP', host, host.address);
}

function cidr(text: string): Range {
  const [, address = '', prefix = ''] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const host = ip(address).value;
  const canonical = `${host.address}/${prefix}`;
  return new Boxed('net.CIDR', { host, network: Cidr.parse(canonical) }, canonical);
}

function isIn({ value }: Ip, ...ranges: string[]): boolean {
  return ranges
    .flatMap((list) => list.split(' '))
    .some((range) => Cidr.parse(range).contains(value));
}

export const ADDRESSES: Functions = {
  ip,
  isIP: (text: string) => succeeds(() => ip(text)),
  'ip.isCanonical': (text: string) => ip(text).identity === text,
  'net.IP string': ({ identity }: Ip) => identity,
  family: ({ value }: Ip) => (value.family === 'IPv4' ? 4n : 6n),
  isUnspecified: (address: Ip) => isIn(address, UNSPECIFIED),
  isLoopback: (address: Ip) => isIn(address, LOOPBACK),
  isLinkLocalUnicast: (address: Ip) => isIn(address, LINK_LOCAL),
  isLinkLocalMulticast: ({ value }: Ip) => /^(224\.0\.0\.|ff[\da-f]2:)/.test(value.address),
  isGlobalUnicast: (address: Ip) => !isIn(address, UNSPECIFIED, LOOPBACK, LINK_LOCAL, MULTICAST),

  cidr,
  isCIDR: (text: string) => succeeds(() => cidr(text)),
  'net.CIDR string': ({ identity }: Range) => identity,
  'net.CIDR ip': ({ value }: Range) => ip(value.host.address),
  masked: ({ value }: Range) => cidr(value.network.toString()),
  prefixLength: ({ value }: Range) => BigInt(value.network.prefix),
  containsIP: ({ value }: Range, other: Ip | string) =>
    value.network.contains((typeof other === 'string' ? ip(other) : other).value),
  containsCIDR: ({ value }: Range, other: Range | string) =>
    value.network.contains((typeof other === 'string' ? cidr(other) : other).value.network),
};
