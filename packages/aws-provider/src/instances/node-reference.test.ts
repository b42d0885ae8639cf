import { expect, test } from 'vitest';
import { referenceOf } from './node-reference.js';

const byId = { kind: 'id', id: 'i-0123abcd' };
const fargate = { kind: 'fargate', ip: '10.0.0.1' };

test.each([
  ['aws:///us-east-1a/i-0123abcd', byId],
  ['aws:////i-0123abcd', byId],
  ['aws://us-east-1a/i-0123abcd', byId],
  ['aws:///us-east-1a/i-0123abcd/', byId],
  ['i-0123abcd', byId],
  ['aws:///us-east-1a/task/fargate-ip-10-0-0-1.ec2.internal', fargate],
  ['gce://project/zone/i-0123abcd', { kind: 'foreign' }],
  ['aws:///us-east-1a/vol-1', { kind: 'malformed' }],
  ['aws:///us-east-1a/i-*', { kind: 'malformed' }],
  ['aws:///us-east-1a/i-0123abcd*', { kind: 'malformed' }],
  ['aws:///us-east-1a/eni-0123abcd', { kind: 'malformed' }],
  ['aws:///us-east-1a/fargate-task', { kind: 'malformed' }],
])('reads the provider ID %s', (providerID, reference) => {
  expect(referenceOf({ metadata: { name: 'node' }, spec: { providerID } })).toEqual(reference);
});

test.each([
  ['i-0123abcd.ec2.internal', byId],
  ['fargate-10.0.0.1', fargate],
  ['ip-10-0-144-157', { kind: 'name', name: 'ip-10-0-144-157', ips: ['10.0.144.157'] }],
])('reads the name %s', (name, reference) => {
  expect(referenceOf({ metadata: { name } })).toEqual(reference);
});

test.each([
  'i-am-a-node',
  'i-0123abcd-2',
  'api-0123abcd',
  'vip-10-0-0-1',
  'ip-10-0-0-1-2',
  'machine-10.0.0.1',
])('finds no ID or address in the name %s', (name) => {
  expect(referenceOf({ metadata: { name } })).toEqual({ kind: 'name', name, ips: [] });
});

test("gathers IPv4 addresses from the name, the kubelet's flag and the status", () => {
  const name = 'ip-10-0-0-1.ec2.internal';
  const annotations = { 'alpha.kubernetes.io/provided-node-ip': 'fd00::1, 10.0.0.2' };
  const addresses = [
    { type: 'InternalIP', address: '10.0.0.1' },
    { type: 'ExternalIP', address: '192.0.2.1' },
    { type: 'InternalIP', address: '10.0.0.3' },
  ];
  expect(referenceOf({ metadata: { name, annotations }, status: { addresses } })).toEqual({
    kind: 'name',
    name,
    ips: ['10.0.0.1', '10.0.0.2', '10.0.0.3'],
  });
});
