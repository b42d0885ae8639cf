import { expect, test } from 'vitest';
import { referenceOf } from './node-reference.js';

const byId = { kind: 'id', id: 'i-0123abcd' };
const fargate = { kind: 'fargate', ip: '10.0.0.1' };

test.each([
  ['aws:///us-east-1a/i-0123abcd', byId],
  ['aws:////i-0123abcd', byId],
  ['aws://us-east-1a/i-0123abcd', byId],
  ['i-0123abcd', byId],
  ['aws:///us-east-1a/task/fargate-ip-10-0-0-1.ec2.internal', fargate],
  ['gce://project/zone/i-0123abcd', { kind: 'foreign' }],
  ['aws:///us-east-1a/vol-1', { kind: 'malformed' }],
  ['aws:///us-east-1a/i-*', { kind: 'malformed' }],
])('reads the provider ID %s', (providerID, reference) => {
  expect(referenceOf({ metadata: { name: 'node' }, spec: { providerID } })).toEqual(reference);
});

test.each([
  ['i-0123abcd.ec2.internal', byId],
  ['fargate-10.0.0.1', fargate],
  ['ip-10-0-144-157', { kind: 'name', name: 'ip-10-0-144-157', ips: ['10.0.144.157'] }],
  ['i-am-a-node', { kind: 'name', name: 'i-am-a-node', ips: [] }],
])('reads the name %s', (name, reference) => {
  expect(referenceOf({ metadata: { name } })).toEqual(reference);
});
