import { Cidr } from '@outtree/controller-framework';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Allocator } from './allocator.js';
import { ipamFlags, readLayout } from './flags.js';

const layoutOf = (given: Record<string, string>) =>
  readLayout(
    Object.fromEntries(
      Object.entries(ipamFlags).map(([name, flag]) => [
        name,
        given[name] ? flag.parse([given[name]]) : flag.default,
      ]),
    ) as never,
  );

it('never overlaps a holder or the Service range, and is full only when it is', () => {
  const reserved = Cidr.parse('10.0.1.128/25');
  const existing = fc
    .tuple(fc.nat(8), fc.integer({ min: 22, max: 26 }))
    .map(([third, prefix]) => Cidr.parse(`10.0.${third}.0/${prefix}`));
  const steps = fc.array(
    fc.tuple(
      fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'),
      fc.oneof(fc.constantFrom('allocate', 'free'), existing),
    ),
    { maxLength: 40 },
  );
  fc.assert(
    fc.property(steps, (actions) => {
      const allocator = new Allocator({
        pools: [{ range: Cidr.parse('10.0.0.0/21'), nodePrefix: 24 }],
        reserved: [reserved],
      });
      const held = new Map<string, readonly Cidr[]>();
      const isFree = (block: Cidr) =>
        ![reserved, ...[...held.values()].flat()].some((range) => range.overlaps(block));
      for (const [holder, action] of actions) {
        if (action !== 'allocate') {
          held.set(holder, action === 'free' ? [] : [action]);
          allocator.hold(holder, held.get(holder)!);
          continue;
        }
        const result = allocator.allocate(holder);
        if (held.get(holder)?.length) expect(result).toEqual({ ranges: held.get(holder) });
        else if ('full' in result)
          expect(
            [0, 1, 2, 3, 4, 5, 6, 7].filter((third) => isFree(Cidr.parse(`10.0.${third}.0/24`))),
          ).toEqual([]);
        else {
          expect(result.ranges.map(isFree)).toEqual([true]);
          held.set(holder, result.ranges);
        }
      }
    }),
    { seed: 1 },
  );
});

it('takes nothing from one family while the other is full', () => {
  const allocator = new Allocator(layoutOf({ 'cluster-cidr': 'fd00::/63,10.0.0.0/24' }));
  expect(allocator.allocate('a')).toEqual({
    ranges: [Cidr.parse('fd00::/64'), Cidr.parse('10.0.0.0/24')],
  });
  expect(allocator.allocate('b')).toEqual({ full: Cidr.parse('10.0.0.0/24') });
  allocator.hold('a', []);
  expect(allocator.allocate('b')).toHaveProperty('ranges.length', 2);
});

it.each<[Record<string, string>, string]>([
  [
    { 'cluster-cidr': '10.0.0.0/16,fd00::/56', 'node-cidr-mask-size': '24' },
    'only for a single-stack cluster',
  ],
  [{ 'cluster-cidr': '10.0.0.0/16', 'node-cidr-mask-size-ipv6': '64' }, 'has no IPv6 range'],
  [{ 'cluster-cidr': '10.0.0.0/25' }, 'use 25 to 32'],
  [{ 'cluster-cidr': 'fd00::/40' }, 'use 40 to 56'],
  [{ 'cluster-cidr': '10.0.0.0/16,10.1.0.0/16' }, '--cluster-cidr: expected at most one IPv4'],
  [
    { 'cluster-cidr': '10.0.0.0/16', 'service-cluster-ip-range': '10.96.0.0' },
    '--service-cluster-ip-range: "10.96.0.0" is not a CIDR',
  ],
  [
    { 'cluster-cidr': '10.0.0.0/16', 'cidr-allocator-type': 'CloudAllocator' },
    'needs a cloud controller manager',
  ],
])('refuses the flags %j', (given, message) => {
  expect(() => layoutOf(given)).toThrow(message);
});

it.each(['cluster-cidr', 'service-cluster-ip-range'] as const)(
  'does not judge --%s before it is used',
  (name) => {
    expect(() => ipamFlags[name].parse(['10.0.0.0/16,10.1.0.0/16'])).not.toThrow();
  },
);

it('lets a freed range rest until the others have had their turn', () => {
  const allocator = new Allocator(layoutOf({ 'cluster-cidr': '10.0.0.0/23' }));
  const given = ['a', 'b', 'c'].map((holder) => {
    const result = allocator.allocate(holder);
    allocator.hold(holder, []);
    return result;
  });
  expect(given).toEqual([0, 1, 0].map((third) => ({ ranges: [Cidr.parse(`10.0.${third}.0/24`)] })));
});

it('counts each range as taken once, however often its holder is recorded', () => {
  const allocator = new Allocator(layoutOf({ 'cluster-cidr': '10.0.0.0/22' }));
  for (const holder of ['a', 'b', 'c']) allocator.allocate(holder);
  allocator.hold('a', [Cidr.parse('10.0.0.0/24')]);
  allocator.hold('b', []);
  expect(allocator.usage).toEqual([
    { range: Cidr.parse('10.0.0.0/22'), blocks: 4, taken: 3, freed: 1 },
  ]);
});

it('says how many taken ranges each search passed', () => {
  const allocator = new Allocator(layoutOf({ 'cluster-cidr': '10.0.0.0/22' }));
  const passed: number[] = [];
  const allocate = (holder: string) => allocator.allocate(holder, (_, count) => passed.push(count));
  allocator.hold('old', [Cidr.parse('10.0.0.0/23')]);
  for (const holder of ['a', 'b', 'too many']) allocate(holder);
  allocator.hold('b', []);
  allocate('c');
  expect(passed).toEqual([2, 0, 3]);
});
