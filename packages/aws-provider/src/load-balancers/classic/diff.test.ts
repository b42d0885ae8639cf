import { describe, expect, it } from 'vitest';
import { classic, described, subnet, type Suffixes } from '../../../test/samples.js';
import {
  attributesStep,
  diffHealthCheck,
  differingSections,
  diffProxyProtocol,
  diffSubnets,
  diffTlsPolicy,
  INITIAL_ATTRIBUTES,
  instancesStep,
  policiesStep,
  subnetsStep,
} from './diff.js';

const step = (action: string, resource: string, request: string, input: object, shown: object) => ({
  action,
  resource,
  name: 'a1',
  api: 'elb',
  request,
  input: { LoadBalancerName: 'a1', ...input },
  ...shown,
});

describe('subnets', () => {
  const RESOURCE = 'load balancer subnets';
  const attach = (...Subnets: string[]) =>
    step('create', RESOURCE, 'AttachLoadBalancerToSubnets', { Subnets }, { after: Subnets });
  const detach = (...Subnets: string[]) =>
    step('delete', RESOURCE, 'DetachLoadBalancerFromSubnets', { Subnets }, { before: Subnets });
  const subnets = (ids: string) => ids.split(' ').map((id) => subnet(id));

  it.each([
    ['stay', 'a1', 'a1', {}],
    ['gain zones', 'a1', 'a1 b1 c1', { added: subnets('b1 c1') }],
    ['lose a zone', 'a1 b1', 'b1', { dropped: subnets('a1') }],
    ['move to another zone', 'a1', 'b1', { added: subnets('b1'), dropped: subnets('a1') }],
    ['swap beside one that stays', 'a1 b1', 'a2 b1', { swaps: [subnets('a1 a2')] }],
    ['swap beside a new one', 'a1', 'a2 b1', { added: subnets('b1'), swaps: [subnets('a1 a2')] }],
    [
      'swap beside an old one',
      'a1 b1',
      'a2',
      { swaps: [subnets('a1 a2')], dropped: subnets('b1') },
    ],
    [
      'swap beside one that stays, and gain a zone',
      'a1 b1',
      'a2 b1 c1',
      { added: subnets('c1'), swaps: [subnets('a1 a2')] },
    ],
    ['cannot swap alone', 'a1', 'a2', { stuck: true }],
  ])('%s', (_, current, wanted, diff) => {
    const none = { added: [], swaps: [], dropped: [], stuck: false };
    expect(diffSubnets(subnets(current), subnets(wanted))).toEqual({ ...none, ...diff });
  });

  it('are attached and detached', () => {
    const steps = [
      subnetsStep('a1', 'create', subnets('a1 b1')),
      subnetsStep('a1', 'delete', subnets('c1')),
    ];
    expect(described(steps)).toEqual([attach('a1', 'b1'), detach('c1')]);
  });
});

it('registers and deregisters instances', () => {
  const RESOURCE = 'load balancer backends';
  const input = { Instances: [{ InstanceId: 'i-2' }] };
  expect(
    described([instancesStep('a1', 'create', ['i-2']), instancesStep('a1', 'delete', ['i-2'])]),
  ).toEqual([
    step('create', RESOURCE, 'RegisterInstancesWithLoadBalancer', input, { after: ['i-2'] }),
    step('delete', RESOURCE, 'DeregisterInstancesFromLoadBalancer', input, { before: ['i-2'] }),
  ]);
});

describe('the health check', () => {
  const model = classic({ 'healthcheck-protocol': 'HTTP', 'healthcheck-path': '/up' });
  const after = {
    Target: 'HTTP:30080/up',
    Interval: 10,
    Timeout: 5,
    HealthyThreshold: 2,
    UnhealthyThreshold: 6,
  };

  it.each(['HTTP:30080/up', 'http:30080/up'])('stays if it probes %s', (Target) => {
    expect(diffHealthCheck(model, { ...after, Target })).toEqual([]);
  });

  it('keeps what the model lacks', () => {
    const [timing, Target] = [{ ...after, Interval: 30 }, 'TCP:1'];
    expect(diffHealthCheck({ ...model, healthCheck: {} }, timing)).toEqual([]);
    expect(diffHealthCheck({ ...model, healthCheck: { Target } }, timing)).toMatchObject([
      { after: { ...timing, Target } },
    ]);
  });

  it.each([
    ['is absent', undefined],
    ['has no target', { ...after, Target: undefined }],
    ['has its path in another case', { ...after, Target: 'HTTP:30080/UP' }],
    ['has another interval', { ...after, Interval: 30 }],
  ])('is set if it %s', (_, before) => {
    const input = { HealthCheck: after };
    expect(described(diffHealthCheck(model, before))).toEqual([
      step('update', 'health check', 'ConfigureHealthCheck', input, { before, after }),
    ]);
  });
});

describe('attributes', () => {
  const LOG = { 'access-log-enabled': 'true' };
  const BUCKET = { ...LOG, 'access-log-s3-bucket-name': 'b' };
  const PREFIXED = { ...BUCKET, 'access-log-s3-bucket-prefix': 'p' };
  const HOURLY = { ...BUCKET, 'access-log-emit-interval': '60' };
  const DRAIN = { 'connection-draining-enabled': 'true' };
  const TIMED = { ...DRAIN, 'connection-draining-timeout': '30' };
  const CROSS = { 'cross-zone-load-balancing-enabled': 'true' };
  const logging = (traits = {}) => ({
    AccessLog: { Enabled: true, S3BucketName: 'b', EmitInterval: 5, ...traits },
  });
  const draining = (Timeout: number) => ({ ConnectionDraining: { Enabled: true, Timeout } });
  const crossing = { CrossZoneLoadBalancing: { Enabled: true } };
  const unreported = {
    AccessLog: undefined,
    ConnectionDraining: undefined,
    CrossZoneLoadBalancing: undefined,
  };

  it.each<[string, Suffixes, object, number]>([
    ['nothing is asked of a new load balancer', {}, {}, 0],
    ['AWS leaves out what is off', {}, unreported, 0],
    ['AWS leaves out the idle timeout', {}, { ConnectionSettings: undefined }, 1],
    ['the idle timeout differs', { 'connection-idle-timeout': '61' }, {}, 1],
    ['logs are to start', BUCKET, {}, 1],
    ['logs are to stop', {}, logging(), 1],
    ['logs are off, with an old prefix', {}, logging({ Enabled: false, S3BucketPrefix: 'p' }), 0],
    ["logs run at AWS's interval", BUCKET, logging(), 0],
    ['logs run at the interval asked for', HOURLY, logging({ EmitInterval: 60 }), 0],
    ['logs run at another interval', HOURLY, logging(), 1],
    ['logs go to another bucket', BUCKET, logging({ S3BucketName: 'c' }), 1],
    ['logs have the prefix', PREFIXED, logging({ S3BucketPrefix: 'p' }), 0],
    ['logs have an empty prefix for none', BUCKET, logging({ S3BucketPrefix: '' }), 0],
    ['logs lack the prefix', PREFIXED, logging(), 1],
    ['logs are to lose their prefix', BUCKET, logging({ S3BucketPrefix: 'p' }), 1],
    ['logs are asked for and unreported', HOURLY, unreported, 1],
    ['draining is to start', DRAIN, {}, 1],
    ['draining is to stop', {}, draining(300), 1],
    ['draining is off, with another timeout', { 'connection-draining-timeout': '30' }, {}, 0],
    ["draining has AWS's timeout", DRAIN, draining(300), 0],
    ['draining has the timeout asked for', TIMED, draining(30), 0],
    ['draining has another timeout', TIMED, draining(300), 1],
    ['zones are to be crossed', CROSS, {}, 1],
    ['zones are crossed as asked', CROSS, crossing, 0],
    ['zones are crossed unasked', {}, crossing, 1],
  ])('when %s', (_, suffixes, actual, requests) => {
    const steps = differingSections(classic(suffixes), { ...INITIAL_ATTRIBUTES, ...actual });
    expect(steps).toHaveLength(requests);
  });

  it('that the model lacks stay as they are', () => {
    const actual = {
      ...logging(),
      ...draining(1),
      ...crossing,
      ConnectionSettings: { IdleTimeout: 1 },
    };
    expect(differingSections(classic(), actual)).toEqual(Object.keys(INITIAL_ATTRIBUTES));
    expect(differingSections({ ...classic(), attributes: {} }, actual)).toEqual([]);
  });

  it('are sent without those that agree', () => {
    const shown = { before: { CrossZoneLoadBalancing: { Enabled: false } }, after: crossing };
    expect(
      described([attributesStep(classic(CROSS), INITIAL_ATTRIBUTES, ['CrossZoneLoadBalancing'])]),
    ).toEqual([
      step(
        'update',
        'load balancer attributes',
        'ModifyLoadBalancerAttributes',
        { LoadBalancerAttributes: crossing },
        shown,
      ),
    ]);
  });

  it("of a new load balancer are AWS's defaults", () => {
    const sections = ['AccessLog', 'ConnectionDraining'] as const;
    expect(attributesStep(classic(), INITIAL_ATTRIBUTES, sections).before).toEqual({
      AccessLog: { Enabled: false },
      ConnectionDraining: { Enabled: false, Timeout: 300 },
    });
  });
});

const createPolicy = (PolicyName: string, PolicyTypeName: string, key: string, value: string) =>
  step(
    'create',
    'load balancer policy',
    'CreateLoadBalancerPolicy',
    {
      PolicyName,
      PolicyTypeName,
      PolicyAttributes: [{ AttributeName: key, AttributeValue: value }],
    },
    { name: `a1/${PolicyName}`, after: { [key]: value }, doneIf: ['DuplicatePolicyName'] },
  );

describe('the proxy protocol', () => {
  const PROXY = 'k8s-proxyprotocol-enabled';
  const ON = { 'proxy-protocol': '*' };
  const create = createPolicy(PROXY, 'ProxyProtocolPolicyType', 'ProxyProtocol', 'true');
  const set = (InstancePort: number | undefined, before: string[], after: string[]) =>
    step(
      'update',
      'backend policies',
      'SetLoadBalancerPoliciesForBackendServer',
      { InstancePort, PolicyNames: after },
      { name: `a1:${InstancePort ?? ''}`, before, after },
    );
  const on = (InstancePort: number | undefined, PolicyNames?: string[]) => ({
    BackendServerDescriptions: [{ InstancePort, PolicyNames }],
  });
  const enable = set(30080, [], [PROXY]);

  it.each([
    ['stays off', {}, on(30080, ['other']), []],
    ['stays on', ON, on(30080, [PROXY]), []],
    ['comes with its policy', ON, {}, [create, enable]],
    ['comes where AWS lists no names', ON, { ...on(30080), Policies: {} }, [create, enable]],
    ['uses the policy that exists', ON, { Policies: { OtherPolicies: [PROXY] } }, [enable]],
    ['joins other policies', ON, on(30080, ['x']), [create, set(30080, ['x'], ['x', PROXY])]],
    ['goes, and leaves the others', {}, on(30080, ['x', PROXY]), [set(30080, ['x', PROXY], ['x'])]],
    ['goes from a nameless port', {}, on(undefined, [PROXY]), [set(undefined, [PROXY], [])]],
    ['follows the node port', ON, on(1, [PROXY]), [create, enable, set(1, [PROXY], [])]],
  ])('%s', (_, suffixes, actual, steps) => {
    const model = classic(suffixes);
    const ListenerDescriptions = model.listeners.map((Listener) => ({ Listener }));
    expect(described(diffProxyProtocol(model, { ...actual, ListenerDescriptions }))).toEqual(steps);
  });

  it('stays as it is while its annotation is invalid, or there is no listener', () => {
    expect(
      diffProxyProtocol({ ...classic(), proxyProtocol: undefined }, on(30080, [PROXY])),
    ).toEqual([]);
    expect(diffProxyProtocol(classic(ON), {})).toEqual([]);
    expect(
      diffProxyProtocol(classic(ON), { ...on(undefined, [PROXY]), ListenerDescriptions: [{}] }),
    ).toEqual([]);
  });
});

it('shows a listener that AWS has not described without a port', () => {
  expect(policiesStep('a1', {}, []).name).toBe('a1:');
});

describe('the TLS policy', () => {
  const POLICY = 'k8s-SSLNegotiationPolicy-strict';
  const CERT = { 'ssl-cert': 'arn:aws:acm:x', 'ssl-ports': '443' };
  const STRICT = { ...CERT, 'ssl-negotiation-policy': 'strict' };
  const ports = [80, 443].map((port) => ({ port, nodePort: 30000 + port }));
  const KEY = 'Reference-Security-Policy';
  const create = createPolicy(POLICY, 'SSLNegotiationPolicyType', KEY, 'strict');
  const set = (before?: string[]) =>
    step(
      'update',
      'listener policies',
      'SetLoadBalancerPoliciesOfListener',
      { LoadBalancerPort: 443, PolicyNames: [POLICY] },
      { name: 'a1:443', before, after: [POLICY] },
    );
  const on = (Protocol: string, PolicyNames?: string[]) => ({
    ListenerDescriptions: [
      {},
      { Listener: { LoadBalancerPort: 443, Protocol, InstancePort: 1 }, PolicyNames },
    ],
  });

  it.each([
    ['is left when the annotation goes', CERT, on('SSL', ['lax']), []],
    ['stays', STRICT, on('SSL', [POLICY]), []],
    ['is set on a new listener', STRICT, on('https'), [create, set()]],
    ['replaces another', STRICT, on('SSL', ['lax']), [create, set(['lax'])]],
    ['is not for a plain listener', STRICT, on('TCP'), []],
    ['waits for a listener', STRICT, {}, []],
  ])('%s', (_, suffixes, actual, steps) => {
    expect(described(diffTlsPolicy(classic(suffixes, { ports }), actual))).toEqual(steps);
  });
});
