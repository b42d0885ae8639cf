import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** As Kubernetes spells it. */
export type IpFamily = 'IPv4' | 'IPv6';

/** A range of IP addresses. A single address is a range of one. */
export class Cidr {
  /** The number of bits in an address. */
  readonly bits: number;
  readonly first: bigint;
  readonly last: bigint;

  /** The range with this prefix length that holds `address`. */
  constructor(
    readonly family: IpFamily,
    address: bigint,
    readonly prefix: number,
  ) {
    this.bits = family === 'IPv4' ? 32 : 128;
    const hostMask = (1n << BigInt(this.bits - prefix)) - 1n;
    this.first = address & ~hostMask;
    this.last = address | hostMask;
  }

  /**
   * Reads `10.0.0.0/16` or `fd00::/64`, dropping any host bits and leading zeros, or else throws.
   */
  static parse(text: string): Cidr {
    // The API server stores `010.0.0.0/024`, and reads its numbers as decimal.
    const plain = text.replace(/(?<=^|[./:])0+(?=[\da-f])/gi, '');
    const [, address = '', prefix] = /^([^/]+)\/(\d{1,3})$/.exec(plain) ?? [];
    const host = Cidr.ofAddress(address);
    if (host && Number(prefix) <= host.bits)
      return new Cidr(host.family, host.first, Number(prefix));
    throw new SyntaxError(`${JSON.stringify(text)} is not a CIDR such as 10.0.0.0/16 or fd00::/64`);
  }

  /** The range that holds just this address, or `undefined` if it is none. */
  static ofAddress(text: string): Cidr | undefined {
    // ipaddr.js alone would accept `10.1`, and read `010.0.0.1` as octal.
    if (!isIP(text) || text.includes('%')) return undefined;
    const bytes = Buffer.from(ipaddr.parse(text).toByteArray());
    const family = bytes.length === 4 ? 'IPv4' : 'IPv6';
    return new Cidr(family, BigInt(`0x${bytes.toString('hex')}`), bytes.length * 8);
  }

  /** The first address, in its canonical text. */
  get address(): string {
    const bytes = Buffer.from(this.first.toString(16).padStart(this.bits / 4, '0'), 'hex');
    return ipaddr.fromByteArray([...bytes]).toString();
  }

  contains(other: Cidr): boolean {
    return this.family === other.family && this.first <= other.first && other.last <= this.last;
  }

  overlaps(other: Cidr): boolean {
    return this.contains(other) || other.contains(this);
  }

  toString(): string {
    return `${this.address}/${this.prefix}`;
  }
}
