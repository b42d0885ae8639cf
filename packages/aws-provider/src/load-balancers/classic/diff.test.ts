import { describe, expect, it } from 'vitest';
import { classic, described, subnet, type Suffixes } from '../../../test/samples.js';
import {
  diffAttributes,
  diffHealthCheck,
  diffInstances,
  diffProxyProtocol,
  diffSubnets,
  diffTlsPolicy,
  INITIAL_ATTRIBUTES,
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
    ['stay', 'a1', 'a1', [], false],
    ['gain zones', 'a1', 'a1 b1 c1', [attach('b1', 'c1')], false],
    ['lose a zone', 'a1 b1', 'b1', [detach('a1')], false],
    ['move to another zone', 'a1', 'b1', [attach('b1'), detach('a1')], false],
    ['swap beside one that stays', 'a1 b1', 'a2 b1', [detach('a1'), attach('a2')], false],
    ['swap beside a new one', 'a1', 'a2 b1', [attach('b1'), detach('a1'), attach('a2')], false],
    ['swap beside an old one', 'a1 b1', 'a2', [detach('a1'), attach('a2'), detach('b1')], false],
    ['cannot swap alone', 'a1', 'a2', [], true],
  ])('%s', (_, current, wanted, steps, stuck) => {
    const diff = diffSubnets('a1', subnets(current), subnets(wanted));
    expect([described(diff.steps), diff.stuck]).toEqual([steps, stuck]);
  });
});

describe('instances', () => {
  const RESOURCE = 'load balancer backends';
  const input = { Instances: [{ InstanceId: 'i-2' }] };
  const register = step('create', RESOURCE, 'RegisterInstancesWithLoadBalancer', input, {
    after: ['i-2'],
  });
  const deregister = step('delete', RESOURCE, 'DeregisterInstancesFromLoadBalancer', input, {
    before: ['i-2'],
  });

  it.each([
    ['stay', ['i-1'], ['i-1'], []],
    ['join', ['i-1'], ['i-1', 'i-2'], [register]],
    ['leave', ['i-1', 'i-2'], ['i-1'], [deregister]],
    ['join before any leaves', ['i-1'], ['i-2'], [register, expect.anything()]],
  ])('%s', (_, current, wanted, steps) => {
    expect(described(diffInstances('a1', new Set(current), wanted))).toEqual(steps);
  });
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
    const steps = diffAttributes(classic(suffixes), { ...INITIAL_ATTRIBUTES, ...actual });
    expect(steps).toHaveLength(requests);
  });

  it.each(Object.keys(INITIAL_ATTRIBUTES))('are set if the model lacks %s', (key) => {
    const attributes = { ...INITIAL_ATTRIBUTES, [key]: undefined };
    expect(diffAttributes({ ...classic(), attributes }, INITIAL_ATTRIBUTES)).toHaveLength(1);
  });

  it('are sent together, and shown without those that no annotation sets', () => {
    const model = classic(CROSS);
    const before = {
      AccessLog: { Enabled: false },
      ConnectionDraining: { Enabled: false, Timeout: 300 },
      ConnectionSettings: { IdleTimeout: 60 },
      CrossZoneLoadBalancing: { Enabled: false },
    };
    const input = { LoadBalancerAttributes: model.attributes };
    const shown = { before, after: model.attributes };
    const actual = { ...INITIAL_ATTRIBUTES, AdditionalAttributes: [] };
    expect(described(diffAttributes(model, actual))).toEqual([
      step('update', 'load balancer attributes', 'ModifyLoadBalancerAttributes', input, shown),
    ]);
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
    expect(described(diffProxyProtocol(classic(suffixes), actual))).toEqual(steps);
  });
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
  const on = (LoadBalancerPort: number, ...PolicyNames: string[]) => ({
    ListenerDescriptions: [
      {},
      { Listener: { LoadBalancerPort, Protocol: 'SSL', InstancePort: 1 }, PolicyNames },
    ],
  });

  it.each([
    ['is left when the annotation goes', CERT, on(443, POLICY), [], []],
    ['stays', STRICT, on(443, POLICY), [80], []],
    ['is set on TLS listeners only', STRICT, {}, [], [create, set()]],
    ['replaces another', STRICT, on(443, 'lax'), [], [create, set(['lax'])]],
    ['is set though another listener has it', STRICT, on(80, POLICY), [], [create, set()]],
    ['is set again on a new listener', STRICT, on(443, POLICY), [443], [create, set([POLICY])]],
  ])('%s', (_, suffixes, actual, renewed, steps) => {
    expect(described(diffTlsPolicy(classic(suffixes, { ports }), actual, renewed))).toEqual(steps);
  });
});
