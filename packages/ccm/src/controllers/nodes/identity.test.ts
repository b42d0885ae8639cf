import { Annotations, Labels } from '@outtree/cloud-provider-api';
import { describe, expect, it } from 'vitest';
import { node } from '../../../test/samples.js';
import { driftedLabels, initialLabels, nodeAddresses } from './identity.js';

describe('labels', () => {
  const machine = { providerID: '', addresses: [] };

  it('start with the type, zone and region, under old and new names', () => {
    const typed = { ...machine, instanceType: 't' };
    expect(initialLabels(node(), typed, { zone: 'z', region: 'r' })).toEqual({
      'node.kubernetes.io/instance-type': 't',
      'beta.kubernetes.io/instance-type': 't',
      'topology.kubernetes.io/zone': 'z',
      'failure-domain.beta.kubernetes.io/zone': 'z',
      'topology.kubernetes.io/region': 'r',
      'failure-domain.beta.kubernetes.io/region': 'r',
    });
  });

  it.each([
    ['topology.k8s.aws/zone-id', true],
    ['not-k8s.io/x', true],
    ['example.com/own', false],
    ['node-role.kubernetes.io/x', false],
    ['k8s.io/x', false],
  ])("whether they take a provider's %s", (key, taken) => {
    const labels = { [key]: 'new' };
    const labelled = node({ labels: { 'example.com/own': 'old' } });
    expect(initialLabels(labelled, machine, { labels })).toStrictEqual(taken ? labels : {});
  });

  it.each([
    ['differs', { [Labels.betaZone]: 'a', [Labels.zone]: 'b' }, { [Labels.zone]: 'a' }],
    ['is alone', { [Labels.betaRegion]: 'a' }, { [Labels.region]: 'a' }],
    ['agrees', { [Labels.betaZone]: 'a', [Labels.zone]: 'a' }, {}],
    ['is absent', { [Labels.zone]: 'b' }, {}],
  ])('follow an old label that %s', (_, labels, changes) => {
    expect(driftedLabels(node({ labels }))).toStrictEqual(changes);
  });
});

describe('addresses', () => {
  const internal = (address: string) => ({ type: 'InternalIP', address });
  const [first, second, ipv6] = [internal('10.0.0.1'), internal('10.0.0.2'), internal('fd00::1')];
  const external = { type: 'ExternalIP', address: '192.0.2.1' };
  const ownName = { type: 'Hostname', address: 'own' };
  const cloudName = { type: 'Hostname', address: 'cloud' };
  const all = [first, second, ipv6, external, cloudName];
  const current = [internal('10.9.9.9'), ownName];
  const given = (nodeIp?: string) =>
    node({ annotations: { [Annotations.providedNodeIp]: nodeIp } }, {}, { addresses: current });

  it.each([
    ["are the cloud's", undefined, all, all],
    ["are the cloud's for an empty annotation", '', all, all],
    ['stay if the cloud gives none', '10.0.0.1', [], current],
    ['keep the hostname if the cloud gives none', undefined, [first], [first, ownName]],
    ["are narrowed to the kubelet's IP", '10.0.0.2', all, [second, external, cloudName]],
    [
      'follow a pair, however spelt',
      'FD00:0::1, 10.0.0.2',
      all,
      [ipv6, second, external, cloudName],
    ],
    ['are narrowed in each type', '192.0.2.1,10.0.0.2', all, [external, second, cloudName]],
  ])('%s', (_, nodeIp, fromCloud, addresses) => {
    expect(nodeAddresses(given(nodeIp), fromCloud)).toEqual(addresses);
  });

  it('are none for a new Node of which the cloud knows none', () => {
    expect(nodeAddresses(node(), [])).toEqual([]);
  });

  it.each(['10.0.0.3', 'cloud'])('are refused if the kubelet was given %s', (nodeIp) => {
    const narrow = () => nodeAddresses(given(nodeIp), [first, second, cloudName]);
    expect(narrow).toThrow(expect.objectContaining({ reason: 'NodeIPNotFound' }));
    expect(narrow).toThrow(/one of 10.0.0.1, 10.0.0.2$/);
  });
});
