import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { classic, context, service, type Spec, type Suffixes } from '../../../test/samples.js';
import { ClusterTags } from '../../tags.js';
import { commonModel, localProbePort } from './common.js';
import { Reading } from './reading.js';

const ARN = 'arn:aws:acm:x';
const tagged = (text: string) => ({ 'additional-resource-tags': text });
const manyTags = (length: number) => Array.from({ length }, (_, key) => key).join();

function build(suffixes?: Suffixes, spec?: Spec, cluster = new ClusterTags('demo')) {
  return commonModel(new Reading(service(suffixes, spec)), 'network', { ...context(), cluster });
}

test.each<[Suffixes, object]>([
  [{}, { name: 'a1', internal: false, subnets: [], allowReplacement: false }],
  [{ internal: 'false' }, { internal: false }],
  [{ internal: 'False' }, { internal: true }],
  [{ internal: 'true' }, { internal: true }],
  [{ internal: '0.0.0.0/0' }, { internal: true }],
  [{ subnets: 'subnet-1, b' }, { subnets: ['subnet-1', 'b'] }],
  [{ scheme: 'Internal' }, { internal: true }],
  [{ scheme: 'internet-facing' }, { internal: false }],
  [{ scheme: 'internal', internal: 'false' }, { internal: true }],
  [{ scheme: 'internet-facing', internal: 'true' }, { internal: true }],
  [
    { 'security-group-prefix-lists': 'pl-1a, pl-2b' },
    { clients: { prefixLists: ['pl-1a', 'pl-2b'] } },
  ],
  [{ 'ssl-negotiation-policy': 'p' }, { tlsPolicy: 'p' }],
  [{ 'target-node-labels': 'a=b' }, { nodeLabels: new Map([['a', 'b']]) }],
  [{ 'allow-replacement': 'true' }, { allowReplacement: true }],
])('reads %j', (suffixes, model) => {
  expect(build(suffixes, { sessionAffinity: 'None' })).toMatchObject(model);
});

test.each([
  ['', 'TCP', ARN],
  ['*', 'TCP', ARN],
  ['443, 80', 'TCP', ARN],
  ['443, Web', 'TCP', ARN],
  ['443, admin', 'TCP', undefined],
  ['*', 'UDP', undefined],
])('with ssl-ports %j, gives port 80/%s the certificate %s', (tlsPorts, protocol, certificate) => {
  const port = { protocol, port: 80, nodePort: 30080 };
  const suffixes = { 'ssl-cert': ARN, 'ssl-ports': tlsPorts };
  expect(build(suffixes, { ports: [{ ...port, name: 'web' }] }).ports).toEqual([
    { ...port, certificates: certificate ? [certificate] : [] },
  ]);
});

test.each([
  [false, ['a', 'KubernetesCluster']],
  [true, ['a']],
])("does not let tags replace the cluster's, with the legacy tag %s", (legacy, keys) => {
  const text = 'a,KubernetesCluster,kubernetes.io/cluster/demo=shared,kubernetes.io/service-name';
  const { userTags } = build(tagged(text), {}, new ClusterTags('demo', legacy));
  expect([...userTags.keys()]).toEqual(keys);
});

test("takes tags up to AWS's limits", () => {
  const text = `${manyTags(46)},my-aws:é _./+@=a=b,${'k'.repeat(128)}=${'v'.repeat(256)}`;
  expect(build(tagged(text)).userTags.size).toBe(48);
});

test.each<[Spec, number | undefined]>([
  [{ externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 }, 32000],
  [{ externalTrafficPolicy: 'Local', healthCheckNodePort: 0 }, undefined],
  [{ externalTrafficPolicy: 'Cluster', healthCheckNodePort: 32000 }, undefined],
])('with %j, probes for local endpoints on %s', (spec, port) => {
  expect(localProbePort(service({}, spec))).toBe(port);
});

test.each<[Suffixes, Spec, string]>([
  [{}, { sessionAffinity: 'ClientIP' }, 'sessionAffinity'],
  [{}, { loadBalancerIP: '192.0.2.1' }, 'loadBalancerIP'],
  [{}, { ports: [{ port: 80 }] }, 'node port'],
  [{}, { ports: undefined }, 'node port'],
  [{}, { ports: [{ port: 80, nodePort: 30080, protocol: 'SCTP' }] }, 'SCTP'],
  [{}, { loadBalancerSourceRanges: ['10.0.0.0/33'] }, 'CIDR'],
  [{ 'security-groups': 'web' }, {}, 'such as sg-'],
  [{ 'security-groups': 'sg-1 sg-2' }, {}, 'such as sg-'],
  [{ 'ssl-cert': `${ARN} ${ARN}` }, {}, 'ssl-cert is "arn:'],
  [{ scheme: 'private' }, {}, 'internal or internet-facing'],
  [{ 'security-group-prefix-lists': 'offices' }, {}, 'such as pl-'],
  [tagged('team=R&D'), {}, 'letters, digits'],
  [{ 'healthcheck-port': 'http' }, {}, 'from 1 to 65535, or traffic-port'],
  [{ 'healthcheck-protocol': 'HTTP', 'healthcheck-path': 'a/b' }, {}, 'path is "a/b"'],
  [{ 'healthcheck-protocol': 'HTTP', 'healthcheck-path': '/a b' }, {}, 'path is "/a b"'],
  [tagged('a,AWS:b=c'), {}, 'tags is "a,AWS:b=c"'],
  [tagged(manyTags(49)), {}, 'at most 48'],
  [tagged('k'.repeat(129)), {}, '128'],
  [tagged(`k=${'v'.repeat(257)}`), {}, '256'],
])('refuses %j with %j', (suffixes, spec, message) => {
  expect(() => classic(suffixes, spec)).toThrow(InvalidRequestError);
  expect(() => classic(suffixes, spec)).toThrow(message);
});

test('reads 1,000 ports, and no more', () => {
  const ports = (length: number) =>
    Array.from({ length }, (_, at) => ({ port: at + 1, nodePort: 30000 + at }));
  expect(build({}, { ports: ports(1000) }).ports).toHaveLength(1000);
  expect(() => build({}, { ports: ports(1001) })).toThrow('at most 1000');
});

test('takes 10,000 pairs of a port and a source range, and no more', () => {
  const ports = Array.from({ length: 100 }, (_, at) => ({ port: at + 1, nodePort: 30000 + at }));
  const withRanges = (length: number) =>
    build(
      {},
      { ports, loadBalancerSourceRanges: Array.from({ length }, (_, at) => `10.0.0.${at}/32`) },
    );
  expect(withRanges(100).clients!.ranges).toHaveLength(100);
  expect(withRanges(101).faults).toEqual([
    expect.stringContaining('100 ports and 101 source ranges'),
  ]);
});
