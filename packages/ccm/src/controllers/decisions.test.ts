import { Annotations, Labels, Taints } from '@outtree/cloud-provider-api';
import { Cidr } from '@outtree/controller-framework';
import type { Service } from '@outtree/controller-framework/kinds';
import { describe, expect, it } from 'vitest';
import { type Evidence, fateOf } from './nodes/fate.js';
import { driftedLabels, initialLabels, nodeAddresses } from './nodes/identity.js';
import type { NodeView } from './nodes/view.js';
import { decideRoutes } from './routes/decide.js';
import { nextStep } from './services/next-step.js';
import { statusPatch } from './services/status.js';

const node = (metadata = {}, spec = {}, status = {}) =>
  ({
    metadata: { name: 'a', creationTimestamp: '1970-01-01T00:00:00Z', ...metadata },
    spec,
    status,
  }) as NodeView;

describe("a Node's identity", () => {
  const addresses = (...pairs: string[]) =>
    pairs.map((pair) => ({ type: pair.split(' ')[0]!, address: pair.split(' ')[1]! }));
  const fromCloud = addresses(
    'InternalIP 10.0.0.1',
    'InternalIP 10.0.0.2',
    'InternalIP fd00::1',
    'ExternalIP 192.0.2.1',
  );

  it("takes a provider's labels, but not reserved ones or over its own", () => {
    const labels = {
      'example.com/rack': 'new',
      'example.com/row': '1',
      'node-role.kubernetes.io/x': '',
      'k8s.io/y': '',
    };
    expect(
      initialLabels(
        node({ labels: { 'example.com/rack': 'own' } }),
        { providerID: '', addresses: [] },
        { zone: 'z', labels },
      ),
    ).toEqual({
      'example.com/row': '1',
      [Labels.zone]: 'z',
      [Labels.betaZone]: 'z',
    });
  });

  it('has each old label copied over the new one', () => {
    expect(
      driftedLabels(
        node({ labels: { [Labels.betaZone]: 'a', [Labels.zone]: 'b', [Labels.region]: 'r' } }),
      ),
    ).toEqual({ [Labels.zone]: 'a' });
  });

  it("puts the kubelet's IPs first, drops the others of their type, and keeps its hostname", () => {
    const given = node(
      { annotations: { [Annotations.providedNodeIp]: 'FD00:0::1,10.0.0.2' } },
      {},
      { addresses: addresses('Hostname a') },
    );
    expect(nodeAddresses(given, fromCloud)).toEqual(
      addresses('InternalIP fd00::1', 'InternalIP 10.0.0.2', 'ExternalIP 192.0.2.1', 'Hostname a'),
    );
    expect(nodeAddresses(given, [])).toEqual(addresses('Hostname a'));
  });
});

it.each<[object, Partial<Evidence>, string]>([
  [{ providerID: 'x' }, {}, 'delete'],
  [{ taints: [{ key: Taints.uninitialized }] }, {}, 'delete'],
  [{}, {}, 'keep'],
  [{ providerID: 'x' }, { confirmed: false }, 'keep'],
  [{ providerID: 'x' }, { now: 99 }, 'keep'],
  [{ providerID: 'x' }, { state: 'terminated', confirmed: false, now: 0 }, 'delete'],
  [{ providerID: 'x' }, { state: 'shutdown' }, 'taint'],
  [{ providerID: 'x' }, { state: 'foreign' }, 'keep'],
])('gives a Node %j with the evidence %j the fate %s', (spec, evidence, fate) => {
  expect(
    fateOf(node({}, spec), {
      state: 'not-found',
      confirmed: true,
      now: 100,
      graceMs: 100,
      ...evidence,
    }),
  ).toBe(fate);
});

it.each([
  ['in place', { destinationCidr: '10.1.1.0/24', nodeName: 'a' }, 'True', 0, 0],
  ['to another Node', { destinationCidr: '10.1.1.0/24', nodeName: 'b' }, 'True', 1, 1],
  [
    'to a stopped machine',
    { destinationCidr: '10.1.1.0/24', nodeName: 'a', blackhole: true },
    'False',
    0,
    0,
  ],
  [
    'into a blackhole while its Node is ready',
    { destinationCidr: '10.1.1.0/24', nodeName: 'a', blackhole: true },
    'True',
    1,
    1,
  ],
  ['for a wider range than the cluster', { destinationCidr: '10.0.0.0/15' }, 'True', 0, 1],
  [
    'into a blackhole outside the cluster',
    { destinationCidr: '172.16.0.0/24', blackhole: true },
    'True',
    0,
    1,
  ],
])('decides on a route %s', (_case, route, ready, removed, missing) => {
  const routed = node(
    {},
    { podCIDRs: ['fd00::/64', '10.1.1.0/24'] },
    { conditions: [{ type: 'Ready', status: ready }] },
  );
  const { remove, needs } = decideRoutes(
    [routed],
    [{ blackhole: false, ...route }],
    [Cidr.parse('10.1.0.0/16')],
  );
  expect([remove.length, needs[0]?.missing.length]).toEqual([removed, missing]);
});

describe('a Service', () => {
  const service = {
    metadata: { uid: 'u' },
    spec: { type: 'LoadBalancer' },
    status: { loadBalancer: { ingress: [{ ip: '192.0.2.1', ipMode: 'VIP' }] } },
  } as unknown as Service;
  const applied = { service, nodesVersion: 1, driftCheckAt: 100 };

  it('asks the cloud for no more than has changed', () => {
    expect([
      nextStep({ ...service, spec: { ...service.spec, selector: { a: 'b' } } }, applied, 1, 0),
      nextStep(service, applied, 2, 0),
      nextStep(service, applied, 2, 100),
      nextStep({ ...service, status: {} }, applied, 1, 0),
      nextStep({ ...service, spec: { ...service.spec, ports: [{ port: 1 }] } }, applied, 1, 100),
    ]).toEqual([undefined, 'update-backends', 'check-drift', 'check-drift', 'ensure']);
  });

  it('gets no write for a healthy status, or for the same failure in other words', () => {
    expect(
      statusPatch(service, { ingress: [{ ip: '192.0.2.1' }], problems: [] }, 0),
    ).toBeUndefined();
    const failed = (message: string) => ({
      problems: [{ reason: 'SyncLoadBalancerFailed', message }],
    });
    const { status } = statusPatch(service, failed('request 1'), 0) as Service;
    expect(status.conditions).toMatchObject([{ type: 'LoadBalancerApplied', status: 'False' }]);
    expect(statusPatch({ ...service, status }, failed('request 2'), 0)).toBeUndefined();
  });
});
