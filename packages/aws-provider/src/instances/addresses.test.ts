import type { InstanceNetworkInterface } from '@aws-sdk/client-ec2';
import { expect, test } from 'vitest';
import { nodeAddresses } from './addresses.js';
import { toInstance } from './instance.js';

const card = (
  DeviceIndex: number,
  primary: string,
  others: string[],
  ipv6: string[],
): InstanceNetworkInterface => ({
  Status: 'in-use',
  Attachment: { DeviceIndex },
  PrivateIpAddresses: [...others, primary].map((ip) => ({
    PrivateIpAddress: ip,
    Primary: ip === primary,
  })),
  Ipv6Addresses: ipv6.map((Ipv6Address) => ({ Ipv6Address })),
});

test('lists every address in a stable order, with the primary first', () => {
  const instance = toInstance({
    PrivateDnsName: 'private.test',
    PublicDnsName: '',
    PublicIpAddress: '192.0.2.1',
    NetworkInterfaces: [
      card(1, '10.0.1.1', [], ['fd00::1']),
      { ...card(2, '10.0.2.1', [], []), Status: 'detaching' },
      card(0, '10.0.0.50', ['10.0.0.10', '10.0.0.9'], ['fd00::9', 'fd00::2']),
    ],
  });
  expect(
    nodeAddresses(instance, ['ipv6', 'ipv4']).map(({ type, address }) => `${type} ${address}`),
  ).toEqual([
    ...['fd00::9', 'fd00::2', 'fd00::1', '10.0.0.50', '10.0.0.9', '10.0.0.10', '10.0.1.1'].map(
      (ip) => `InternalIP ${ip}`,
    ),
    'ExternalIP 192.0.2.1',
    'InternalDNS private.test',
    'Hostname private.test',
  ]);
});

test.each([
  ['ipv4', [{ type: 'ExternalDNS', address: 'public.test' }]],
  ['ipv6', []],
] as const)('the names that an %s Node lists', (family, addresses) => {
  expect(nodeAddresses(toInstance({ PublicDnsName: 'public.test' }), [family])).toEqual(addresses);
});

test.each([
  ['is new', 'b a c', '', 'b a c'],
  ['has them in another order', 'c b a', 'b a c', 'b a c'],
  ['gets one more, which EC2 lists first', 'a b', 'b', 'b a'],
  ['has lost its first', 'c a', 'b a c', 'a c'],
  ['has another one marked as primary', 'a b c*', 'b a c', 'c b a'],
  ['has a primary one only on its second interface', 'a b | c*', 'b a c', 'b a c'],
])('the order of the IPv6 addresses of a Node that %s', (_, inEc2, onNode, expected) => {
  const listed = (text: string) =>
    (text.match(/\w/g) ?? []).map((last) => ({ type: 'InternalIP', address: `fd00::${last}` }));
  const NetworkInterfaces = inEc2.split(' | ').map((text, index) => ({
    ...card(index, '10.0.0.1', [], []),
    Ipv6Addresses: text.split(' ').map((word) => ({
      Ipv6Address: `fd00::${word.charAt(0)}`,
      IsPrimaryIpv6: word.endsWith('*'),
    })),
  }));
  expect(nodeAddresses(toInstance({ NetworkInterfaces }), ['ipv6'], listed(onNode))).toEqual(
    listed(expected),
  );
});
