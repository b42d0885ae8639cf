import { expect, test } from 'vitest';
import { classic, network } from '../../test/samples.js';
import type { Existing } from './existing.js';
import { PREFIX } from './model/annotations.js';
import type { Model } from './model/model.js';
import { LOAD_BALANCER_NAME } from './model/names.js';
import type { NetworkModel } from './model/network.js';
import { fixedMismatches, trialOf } from './replacement.js';

const INTERNAL = { internal: 'true' };
const EIP = { 'eip-allocations': 'eipalloc-1' };
const PRIVATE_IP = { 'private-ipv4-addresses': '10.0.1.5' };

test.each<[string, Model, Existing]>([
  ['is missing', network(EIP), {}],
  ['is public', classic(), { classic: { Scheme: 'internet-facing' } }],
  ['is internal', network(INTERNAL), { network: { Scheme: 'internal' } }],
  ['is there as both kinds', classic(), { classic: {}, network: {} }],
])('has no reason to replace a load balancer that %s', (_, model, existing) => {
  expect(fixedMismatches(model, existing)).toEqual([]);
});

test.each<[string, string, string, Model, Existing]>([
  ['TypeNotChanged', 'still a classic ELB', 'type', network(INTERNAL), { classic: {} }],
  ['TypeNotChanged', 'still an NLB', 'type', classic(), { network: {} }],
  ['SchemeNotChanged', 'still public', 'internal', classic(INTERNAL), { classic: {} }],
  [
    'SchemeNotChanged',
    'still internal',
    'internal',
    network(),
    { network: { Scheme: 'internal' } },
  ],
  ['AddressesNotChanged', 'addresses', 'eip-allocations', network(EIP), { network: {} }],
  [
    'AddressesNotChanged',
    'addresses',
    'private-ipv4-addresses',
    network(PRIVATE_IP),
    { network: {} },
  ],
])('reports %s (%s), and names the annotation %s', (reason, fact, suffix, model, existing) => {
  const message = expect.stringMatching(`${fact}, .* restore ${PREFIX}${suffix}[, ]`) as unknown;
  expect(fixedMismatches(model, existing)).toEqual([
    { reason, message, fact: expect.stringContaining(fact) as string },
  ]);
});

test('a trial has other names, no fixed address and no protection, and is otherwise the successor', () => {
  const ports = [80, 81].map((port) => ({ port, nodePort: 30000 + port }));
  const attributes = 'deletion_protection.enabled=true,a=b';
  const model = network({ ...EIP, ...PRIVATE_IP, attributes }, { ports });
  const trial = trialOf(model, 'demo') as NetworkModel;
  expect(trial.name).toMatch(LOAD_BALANCER_NAME);
  expect(trial).toMatchObject({
    elasticIps: [],
    privateIps: [],
    moreAttributes: new Map([['a', 'b']]),
  });
  const highest = network({}, { ports: ports.map((each, n) => ({ ...each, port: 65535 - n })) });
  expect(trial.listeners).toEqual(highest.listeners.map((each, n) => ({ ...each, port: 80 + n })));
  expect(trialOf(classic(), 'demo')).toEqual({ ...classic(), name: trial.name });
});
