import { expect, it } from 'vitest';
import { Cidr } from './cidr.js';

it.each([
  ['10.1.2.3/16', '10.1.0.0/16', 'IPv4', 2n ** 16n],
  ['010.000.100.0/0024', '10.0.100.0/24', 'IPv4', 2n ** 8n],
  ['0fd0:0A00::/00128', 'fd0:a00::/128', 'IPv6', 1n],
  ['1.2.3.4/32', '1.2.3.4/32', 'IPv4', 1n],
  ['1.2.3.4/0', '0.0.0.0/0', 'IPv4', 2n ** 32n],
  ['FD00:0:0:1::9/64', 'fd00:0:0:1::/64', 'IPv6', 2n ** 64n],
  ['::1/128', '::1/128', 'IPv6', 1n],
])('reads %s', (text, canonical, family, size) => {
  const range = Cidr.parse(text);
  expect([range.toString(), range.family]).toEqual([canonical, family]);
  expect(range.last - range.first + 1n).toBe(size);
});

it.each([
  '10.1/16',

  '10.0.0.0/33',
  '::/129',
  '10.0.0.0',
  'fe80::%1/64',
  '10.0.0.0/8x',
  'x/10.0.0.0/8',
])('refuses %s', (text) => {
  expect(() => Cidr.parse(text)).toThrow('is not a CIDR');
});

it.each([
  ['10.0.0.1', '10.0.0.1/32'],
  ['FD00::1', 'fd00::1/128'],
  ['10.0.0.1/32', undefined],
  ['localhost', undefined],
])('reads the address %s as %s', (text, range) => {
  expect(Cidr.ofAddress(text)?.toString()).toBe(range);
});

it.each([
  ['10.0.0.0/24', '10.0.0.0/24', true, true],
  ['10.0.0.0/24', '10.0.0.255/32', true, true],
  ['10.0.0.0/24', '10.0.0.0/23', false, true],
  ['10.0.1.0/24', '10.0.0.0/23', false, true],
  ['10.0.0.0/24', '10.0.1.0/24', false, false],
  ['::/0', '0.0.0.0/0', false, false],
])('whether %s contains %s, and overlaps it', (one, other, contains, overlaps) => {
  const [a, b] = [Cidr.parse(one), Cidr.parse(other)];
  expect([a.contains(b), a.overlaps(b)]).toEqual([contains, overlaps]);
});
