import { expect, test } from 'vitest';
import { lenient, service, type Spec, type Suffixes } from '../../../test/samples.js';
import { PREFIX, SUFFIXES } from './annotations.js';
import { foreignAnnotations, misspeltAnnotations } from './other-annotations.js';

const NLB = { type: 'nlb' };
const CERT = { 'ssl-cert': 'arn:aws:acm:x' };
const web = { name: 'web', port: 80, nodePort: 30080 };
const dns = { port: 53, nodePort: 30053, protocol: 'UDP' };
const each = (suffixes: string, kind: Suffixes) =>
  suffixes
    .split(' ')
    .map((suffix): [Suffixes, Spec, string] => [
      { ...kind, [suffix]: 'x' },
      {},
      `${suffix} has no effect`,
    ]);

test.each<[Suffixes, Spec, string]>([
  [{ type: 'alb' }, {}, 'type is "alb", which gives a classic ELB'],
  [{ type: 'NLB' }, {}, 'type is "NLB"'],
  [{ internal: 'False' }, {}, 'makes the load balancer internal'],
  [{ internal: 'true', scheme: 'internet-facing' }, {}, 'scheme has no effect'],
  [{ 'ssl-ports': '443' }, {}, 'encrypts nothing'],
  [{ 'ssl-negotiation-policy': 'p' }, {}, 'encrypts nothing'],
  [{ ...NLB, 'alpn-policy': 'None' }, {}, 'encrypts nothing'],
  [{ ...CERT, 'ssl-ports': 'web,https' }, {}, 'names "https"'],
  [{ ...NLB, ...CERT }, { ports: [dns] }, 'no TCP port'],
  [{}, { ports: [web, { port: 81 }] }, 'PortNotServed: port 81'],
  [{}, { ipFamilies: ['IPv4', 'IPv6'] }, 'IPv6NotEnabled'],
  [{ 'backend-protocol': 'HTTP' }, {}, 'exactly "http"'],
  [{ ...NLB, 'backend-protocol': 'http' }, {}, 'passes on TCP'],
  [{ 'connection-draining-timeout': '30' }, {}, 'connection-draining-enabled'],
  [{ 'healthcheck-path': '/up' }, {}, 'the health check is TCP'],
  [{ ...NLB, 'healthcheck-success-codes': '200' }, {}, 'the health check is TCP'],
  [{ ...NLB, 'healthcheck-port': 'traffic-port' }, { ports: [dns] }, 'HealthCheckCannotPass'],
  [{ ...NLB, ...CERT, 'alpn-policy': 'h2' }, {}, 'HTTP1Only or'],
  [{ ...NLB, 'nlb-target-type': 'ip' }, {}, 'Load Balancer Controller'],
  [{ ...NLB, 'target-group-attributes.80': 'a=b' }, {}, 'Load Balancer Controller'],
  ...each(
    'attributes eip-allocations healthcheck-success-codes ip-address-type private-ipv4-addresses target-group-attributes',
    {},
  ),
  ...each(
    'access-log-emit-interval connection-draining-timeout connection-idle-timeout extra-security-groups proxy-protocol security-groups name',
    NLB,
  ),
])('%j with %j is served, with the warning "%s"', (suffixes, spec, words) => {
  const { faults, unapplied } = lenient(suffixes, spec);
  expect(faults).toEqual([]);
  expect(unapplied.map(({ reason, message }) => `${reason}: ${message}`)).toEqual([
    expect.stringContaining(words),
  ]);
});

test.each<Suffixes>([
  { type: 'ELB', 'backend-protocol': 'https', 'ip-address-type': 'ipv4' },
  { internal: '0.0.0.0/0', 'backend-protocol': 'http' },
  { internal: 'no', scheme: 'internal' },
  { 'connection-draining-enabled': 'false', 'connection-draining-timeout': '30' },
  {
    ...NLB,
    ...CERT,
    'backend-protocol': 'ssl',
    'healthcheck-protocol': 'HTTP',
    'healthcheck-success-codes': '200',
  },
  { ...CERT, 'ssl-ports': '*' },
  { ...CERT, 'ssl-ports': 'WEB', 'backend-protocol': 'HTTP' },
  { ...NLB, 'backend-protocol': 'TCP', 'nlb-target-type': 'Instance', name: '' },
])('%j gets no warning', (suffixes) => {
  expect(lenient(suffixes).unapplied).toEqual([]);
});

test("the Shared probe mode overrides an NLB's annotations, and says so", () => {
  const shared = 'ClusterServiceLoadBalancerHealthProbeMode=Shared';
  expect(lenient({ ...NLB, 'healthcheck-port': '22' }, {}, shared).unapplied).toMatchObject([
    { reason: 'AnnotationIgnored' },
  ]);
});

test.each<[Suffixes, Spec, object]>([
  [
    { 'connection-idle-timeout': '2m' },
    {},
    { attributes: { ConnectionSettings: undefined, AccessLog: { Enabled: false } } },
  ],
  [{ 'proxy-protocol': 'yes' }, {}, { proxyProtocol: undefined }],
  [{ 'security-groups': 'web' }, {}, { groups: undefined }],
  [{ 'additional-resource-tags': 'a=&' }, {}, { userTags: undefined }],
  [{}, { loadBalancerSourceRanges: ['x'] }, { clients: undefined }],
  [{ 'ssl-cert': 'x' }, {}, { listeners: [], ports: [{ port: 80 }] }],
  [{ ...NLB, 'ssl-cert': 'x' }, { ports: [web, dns] }, { listeners: [{ port: 53 }] }],
  [{}, { ports: [web, dns] }, { ports: [{ port: 80 }] }],
  [
    { ...NLB, 'healthcheck-interval': 'x' },
    {},
    { listeners: [{ targetGroup: { keepsProbe: true } }] },
  ],
])('%j with %j is one fault, and leaves %j', (suffixes, spec, rest) => {
  expect(lenient(suffixes, spec)).toMatchObject({ ...rest, faults: [expect.any(String)] });
});

test("the controller's listener actions have a prefix of their own", () => {
  const annotations = { 'service.beta.kubernetes.io/actions.TCP-80': '{}', other: 'x' };
  expect(foreignAnnotations({ metadata: { ...service().metadata, annotations } })).toHaveLength(1);
});

test('suggests each annotation for a slip in its name', () => {
  for (const suffix of SUFFIXES) {
    expect(misspeltAnnotations(service({ [`${suffix}x`]: '' }))).toEqual([
      {
        reason: 'UnknownAnnotation',
        message: `annotation ${PREFIX}${suffix}x is unknown; did you mean ${PREFIX}${suffix}?`,
      },
    ]);
  }
});

test("suggests nothing for known annotations, or other controllers'", () => {
  const suffixes = {
    internal: 'true',
    name: 'x',
    'target-group-attributes.80': 'x',
    'quite-another': 'x',
  };
  expect(misspeltAnnotations(service(suffixes))).toEqual([]);
});
