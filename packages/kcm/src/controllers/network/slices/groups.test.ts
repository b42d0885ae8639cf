import { expect, it } from 'vitest';
import { podWith, sample } from '../../../../test/samples.js';
import { backend, HTTP, service } from '../../../../test/services.js';
import { groupsOf, knownDistributions } from './groups.js';
import { mirroredGroups } from './mirrored-groups.js';

const NODES = [
  sample('node', { labels: { 'topology.kubernetes.io/zone': 'z' } }),
  sample('zoneless'),
];
const groups = (owner: object, pods: object[], knowsPreferSame = true) =>
  groupsOf(owner, 'IPv4', pods, {
    distributions: knownDistributions({
      enabled: (gate) => knowsPreferSame || gate === 'ServiceTrafficDistribution',
    }),
    nodeNamed: (name) => NODES.find(({ metadata }) => metadata.name === name),
  });

it.each([
  ['is ready', {}, false, [true, true, false]],
  ['is not ready', { ready: false }, false, [false, false, false]],
  ['is being deleted', { deleting: true }, false, [false, true, true]],
  ['is published anyway', { ready: false, deleting: true }, true, [true, false, true]],
  ['is published without its Node', { node: 'gone' }, true, [true, true, false]],
])(
  'the conditions of a pod that %s',
  (_, traits, publishNotReadyAddresses, [ready, serving, terminating]) => {
    expect(groups(service({ publishNotReadyAddresses }), [backend(1, traits)])).toMatchObject([
      {
        ports: [HTTP],
        endpoints: [{ addresses: ['10.0.0.1'], conditions: { ready, serving, terminating } }],
      },
    ]);
  },
);

it('leaves an empty group if no pod has both an address and a Node', () => {
  expect(groups(service(), [podWith({ nodeName: 'node' }), backend(1, { node: 'gone' })])).toEqual([
    { addressType: 'IPv4', ports: [], endpoints: [] },
  ]);
});

it('groups pods by the port behind a name', () => {
  const pods = [80, 81, 80].map((containerPort, id) =>
    backend(id, {}, { containers: [{ ports: [{ name: 'web', containerPort }] }] }),
  );
  expect(groups(service({ ports: [{ targetPort: 'web' }] }), pods)).toMatchObject([
    { ports: [{ port: 80 }], endpoints: { length: 2 } },
    { ports: [{ port: 81 }], endpoints: [{ zone: 'z', nodeName: 'node' }] },
  ]);
});

const forZones = [{ name: 'z' }];
it.each([
  [undefined, 'node', true, undefined, undefined],
  ['PreferClose', 'node', false, undefined, { forZones }],
  ['PreferClose', 'node', true, undefined, { forZones }],
  ['PreferClose', 'node', true, 'Auto', undefined],
  ['PreferClose', 'zoneless', true, undefined, undefined],
  ['PreferSameZone', 'node', true, undefined, { forZones }],
  ['PreferSameZone', 'node', false, undefined, undefined],
  ['PreferSameNode', 'node', true, undefined, { forZones, forNodes: [{ name: 'node' }] }],
  ['PreferSameNode', 'zoneless', true, undefined, { forNodes: [{ name: 'zoneless' }] }],
])(
  'the hints for %s on %s, with the gate %s and the mode %s',
  (trafficDistribution, node, gate, mode, hints) => {
    const owner = service(
      { trafficDistribution },
      { annotations: { 'service.kubernetes.io/topology-mode': mode } },
    );
    expect(groups(owner, [backend(1, { node })], gate)[0]?.endpoints[0]?.hints).toEqual(hints);
  },
);

it.each([
  ['010.0.000.001', 'IPv4', '10.0.0.1'],
  ['100.200.0.10', 'IPv4', '100.200.0.10'],
  ['::FFFF:10.0.0.1', 'IPv4', '10.0.0.1'],
  ['2001:DB8:0::1', 'IPv6', '2001:db8::1'],
])('mirrors %s as the %s address %s', (ip, addressType, address) => {
  expect(mirroredGroups({ subsets: [{ addresses: [{ ip }], ports: [HTTP] }] }, 1).groups).toEqual([
    {
      addressType,
      ports: [HTTP],
      endpoints: [{ addresses: [address], conditions: { ready: true } }],
    },
  ]);
});

it('mirrors valid addresses up to the limit, the ready ones first', () => {
  const [addresses, notReadyAddresses] = [
    ['nonsense', '10.0.0.1'],
    ['10.0.0.2', '10.0.0.3'],
  ].map((ips) => ips.map((ip) => ({ ip })));
  expect(mirroredGroups({ subsets: [{ notReadyAddresses, addresses }] }, 2)).toMatchObject({
    groups: [{ endpoints: [{ conditions: { ready: true } }, { conditions: { ready: false } }] }],
    invalid: 1,
    excess: 1,
  });
});

it.each([
  [undefined, undefined],
  ['', { forZones: [{ name: '' }] }],
])('where the unknown zone is %j, hints a Node without one as %j', (unknownZone, hints) => {
  const owner = service({ trafficDistribution: 'PreferClose' });
  const [group] = groupsOf(owner, 'IPv4', [backend(1, { node: 'zoneless' })], {
    distributions: ['PreferClose'],
    nodeNamed: () => NODES[1],
    unknownZone,
  });
  expect(group?.endpoints.map((each) => each.hints)).toEqual([hints]);
});
