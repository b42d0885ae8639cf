import { expect, it } from 'vitest';
import { podWith } from '../../../../test/samples.js';
import { backend, HTTP, service } from '../../../../test/services.js';
import { pack } from './repack.js';
import { countAddresses, offerAlike, subsetsOf, truncate } from './subsets.js';

const [A, B] = [{ ip: 'a' }, { ip: 'b' }];
const [ONE, TWO] = [{ port: 1 }, { port: 2 }];
const subset = (addresses: object[], ports: object[], notReadyAddresses: object[] = []) => ({
  addresses,
  notReadyAddresses,
  ports,
});

it.each([
  // Whether it is ready, and then under publishNotReadyAddresses.
  ['is ready', backend(1), [true], [true]],
  ['is not ready', backend(1, { ready: false }), [false], [true]],
  ['is being deleted', backend(1, { deleting: true }), [], [true]],
  ['has no address', podWith(), [], []],
])('offers a pod that %s', (_, pod, ...expected) => {
  const offers = [{}, { publishNotReadyAddresses: true }].map((spec) =>
    subsetsOf(service(spec), [pod]),
  );
  expect(offers.map((each) => each.map(({ addresses }) => addresses !== undefined))).toEqual(
    expected,
  );
});

it.each([
  [{}, 'web', '10.0.0.1', 'host', HTTP],
  [{ ipFamilies: ['IPv6', 'IPv4'], ports: undefined }, 'other', 'fd00::1', undefined, undefined],
])('under %j, describes a pod of the subdomain %s', (spec, subdomain, ip, hostname, port) => {
  const targetRef = { kind: 'Pod', namespace: 'default', name: 'web-1', uid: 'web-1' };
  expect(subsetsOf(service(spec), [backend(1, {}, { subdomain, hostname: 'host' })])).toEqual([
    { ports: port ? [port] : [], addresses: [{ ip, hostname, nodeName: 'node', targetRef }] },
  ]);
});

const ofPod = (uid: string) => ({ ip: 'host', targetRef: { uid } });
it.each([
  [
    'joins ports with the same addresses',
    [subset([A, B], [ONE]), subset([B, A], [TWO])],
    [subset([A, B], [ONE, TWO])],
  ],
  [
    'splits ports with others',
    [subset([A], [ONE, TWO]), subset([B], [TWO])],
    [subset([A], [ONE]), subset([A, B], [TWO])],
  ],
  [
    'splits by readiness',
    [subset([A], [ONE]), subset([], [TWO], [A])],
    [subset([A], [ONE]), subset([], [TWO], [A])],
  ],
  [
    'takes an address listed both ways for not ready',
    [subset([], [ONE], [A]), subset([A], [ONE])],
    [subset([], [ONE], [A])],
  ],
  [
    'keeps two pods of one address',
    [subset([ofPod('1'), ofPod('2')], [ONE])],
    [subset([ofPod('1'), ofPod('2')], [ONE])],
  ],
  ['keeps addresses without ports', [{ addresses: [A] }], [subset([A], [])]],
  ['takes no subsets', undefined, []],
])('packing %s', (_, given, packed) => {
  expect(pack(given)).toEqual(packed);
});

it.each([
  ['another order', [subset([B, A], [TWO, ONE])], true],
  ['another packing', [subset([A], [ONE, TWO]), subset([B], [ONE, TWO])], true],
  ['an address twice', [subset([A, B, B], [ONE, TWO])], false],
  ['another readiness', [subset([A], [ONE, TWO], [B])], false],
  ['another port', [subset([A, B], [ONE, { port: 3 }])], false],
  ['a further port', [subset([A, B], [ONE, TWO, { port: 3 }])], false],
  ['another node', [subset([A, { ...B, nodeName: 'n' }], [ONE, TWO])], false],
  ['nothing', undefined, false],
])('Endpoints with %s need no write: %s', (_, current, alike) => {
  expect(offerAlike(current, [subset([A, B], [ONE, TWO])])).toBe(alike);
});

it('truncates to 1000 addresses, keeping the ready and the published ones', () => {
  const addresses = Array.from({ length: 1200 }, (_, id) => ({ ip: `ip-${id}` }));
  const published = truncate([{ addresses, notReadyAddresses: [{ ip: 'unready' }] }], undefined);
  expect(countAddresses(published)).toBe(1000);
  expect(published[0]?.notReadyAddresses).toEqual([]);
  expect(offerAlike(published, truncate([{ addresses: addresses.toReversed() }], published))).toBe(
    true,
  );
});

it.each([
  // For each subset, its ready and its unready addresses.
  [
    [
      [1500, 0],
      [500, 0],
    ],
    [
      [750, 0],
      [250, 0],
    ],
  ],
  [
    [
      [600, 300],
      [200, 100],
    ],
    [
      [600, 150],
      [200, 50],
    ],
  ],
  [
    [
      [1000, 0],
      [0, 5],
    ],
    [[1000, 0]],
  ],
  [
    [
      [1001, 0],
      [1001, 0],
      [1001, 0],
    ],
    [
      [334, 0],
      [334, 0],
      [332, 0],
    ],
  ],
])('cuts subsets of %j to %j', (sizes, expected) => {
  const subsets = sizes.map(([ready, unready]) =>
    subset(
      Array.from({ length: Number(ready) }, () => A),
      [ONE],
      Array.from({ length: Number(unready) }, () => B),
    ),
  );
  expect(
    truncate(subsets, []).map((each) => [each.addresses?.length, each.notReadyAddresses?.length]),
  ).toEqual(expected);
});

it('leaves out a pod that has none of the named ports', () => {
  expect(subsetsOf(service({ ports: [{ port: 1, targetPort: 'none' }] }), [backend(1)])).toEqual(
    [],
  );
});

const manyPorts = Array.from({ length: 5000 }, (_, port) => ({ port }));
const manyAddresses = manyPorts.map(({ port }) => ({ ip: `ip-${port}` }));

it('packs thousands of addresses on thousands of ports', () => {
  const wide = [subset(manyAddresses, manyPorts)];
  expect([pack(wide), offerAlike(wide, wide)]).toEqual([wide, true]);
});

it('leaves subsets apart that would repack into millions of addresses', () => {
  const overlapping = [
    subset(manyAddresses, manyPorts),
    ...manyPorts.map((port) => subset([{ ip: `own-${port.port}` }], [port])),
  ];
  expect(pack(overlapping)).toEqual(overlapping);
});
