import { type CloudService, InvalidRequestError } from '@outtree/cloud-provider-api';
import { describe, expect, test } from 'vitest';
import { parseCloudConfig } from '../../config/cloud-config.js';
import { ClusterTags } from '../../tags.js';
import { PREFIX, ServiceAnnotations } from './annotations.js';
import type { ClassicModel } from './classic.js';
import { buildModel, isServed } from './model.js';
import { networkGroupName } from './names.js';
import type { NetworkModel } from './network.js';

type Suffixes = Record<string, string>;

const NLB = { type: 'nlb' };
const CERT = { 'ssl-cert': 'arn:aws:acm:x' };
const LOCAL = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 };
const SHARED = '[Global]\nClusterServiceLoadBalancerHealthProbeMode=Shared';
const udp = { port: 80, nodePort: 30080, protocol: 'UDP' };

function service(suffixes: Suffixes = {}, spec: CloudService['spec'] = {}): CloudService {
  const annotations = Object.fromEntries(
    Object.entries(suffixes).map(([key, value]) => [PREFIX + key, value]),
  );
  return {
    metadata: {
      namespace: 'default',
      name: 'web-app',
      uid: '0f3c2a1e-5b7d-4c9e-8a10-123456789abc',
      annotations,
    },
    spec: { ports: [{ name: 'web', port: 80, nodePort: 30080 }], ...spec },
  };
}

function build(suffixes?: Suffixes, spec?: CloudService['spec'], text = '') {
  const config = parseCloudConfig({ path: '', text });
  return buildModel(service(suffixes, spec), {
    config,
    cluster: new ClusterTags('demo'),
    clusterName: 'kubernetes',
  });
}
const classic = (...args: Parameters<typeof build>) => build(...args) as ClassicModel;
const network = (suffixes?: Suffixes, spec?: CloudService['spec'], text?: string) =>
  build({ ...NLB, ...suffixes }, spec, text) as NetworkModel;

test("gives upstream's names", () => {
  expect(network().name).toBe('a0f3c2a1e5b7d4c9e8a10123456789ab');
  expect(network().listeners[0]!.targetGroup.name).toBe('k8s-default-webapp-5a8c7ab6da');
  expect(networkGroupName(service().metadata, 'kubernetes').name).toBe(
    'k8s-default-webapp-391f0c012a',
  );
});

test("leaves another controller's Services alone", () => {
  const types = ['external', 'nlb-ip', 'nlb', 'other'];
  expect(types.map((type) => isServed(service({ type })))).toEqual([false, false, true, true]);
});

test('is internal for any value but false', () => {
  const values = ['', 'false', 'False', 'true', '0.0.0.0/0'];
  expect(values.map((internal) => build({ internal }).internal)).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("reads tags, but does not let them replace the cluster's", () => {
  const { userTags } = build({
    'additional-resource-tags': ' a = b=c ,d=,e,,kubernetes.io/cluster/demo=shared',
  });
  expect(Object.fromEntries(userTags)).toEqual({ a: 'b=c', d: '', e: '' });
});

test('takes source ranges from the spec before the annotation, in the form that EC2 reports', () => {
  const { metadata, spec } = service();
  const annotated = {
    ...metadata,
    annotations: {
      'service.beta.kubernetes.io/load-balancer-source-ranges': '10.1.2.3/8, 10.0.0.0/8',
    },
  };
  const context = { config: parseCloudConfig(), cluster: new ClusterTags('demo'), clusterName: '' };
  const ranges = (loadBalancerSourceRanges: string[]) =>
    buildModel({ metadata: annotated, spec: { ...spec, loadBalancerSourceRanges } }, context)
      .sourceRanges;
  expect(ranges([])).toEqual(['10.0.0.0/8']);
  expect(ranges([' 2001:DB8:0:0::1/64 '])).toEqual(['2001:db8::/64']);
});

test.each<[Suffixes, CloudService['spec'], string]>([
  [{}, { sessionAffinity: 'ClientIP' }, 'sessionAffinity'],
  [{}, { loadBalancerIP: '192.0.2.1' }, 'loadBalancerIP'],
  [{}, { ports: [{ port: 80 }] }, 'node port'],
  [{}, { ports: [udp] }, 'needs an NLB'],
  [NLB, { ports: [{ ...udp, protocol: 'SCTP' }] }, 'SCTP'],
  [NLB, { ports: [udp, { port: 80, nodePort: 30081 }] }, 'must share a node port'],
  [{ ...NLB, ...CERT }, { ports: [udp, { port: 80, nodePort: 30080 }] }, 'cannot have TLS'],
  [{}, { loadBalancerSourceRanges: ['010.0.0.0/8'] }, 'CIDR'],
  [{}, { loadBalancerSourceRanges: ['10.0.0.0/33'] }, 'CIDR'],
  [{ 'access-log-enabled': 'yes' }, {}, 'access-log-enabled is "yes"; it must be true or false'],
  [{ 'access-log-emit-interval': '10' }, {}, '5 or 60'],
  [{ 'connection-idle-timeout': '1e3' }, {}, 'from 1 to 4000'],
  [{ 'healthcheck-timeout': '11' }, {}, 'interval of 10'],
  [{ 'healthcheck-port': 'http' }, {}, 'or traffic-port'],
  [{ 'proxy-protocol': 'true' }, {}, 'must be *'],
  [{ 'security-groups': 'web' }, {}, 'sg-'],
  [{ 'additional-resource-tags': 'aws:a=b' }, {}, 'no aws: key'],
  [{ ...CERT, 'backend-protocol': 'h2' }, {}, 'http or https or ssl or tcp'],
  [{ 'target-group-attributes': 'a=b' }, {}, 'needs an NLB'],
  [{ ...NLB, 'extra-security-groups': 'sg-1' }, {}, 'use security-groups'],
  [{ ...NLB, 'healthcheck-protocol': 'SSL' }, {}, 'TCP or HTTP or HTTPS'],
  [{ ...NLB, 'target-group-attributes': 'a=true' }, {}, 'proxy_protocol_v2.enabled'],
  [
    { ...NLB, 'target-group-attributes': 'preserve_client_ip.enabled=false' },
    { ports: [udp] },
    'UDP',
  ],
])('refuses %j with %j', (suffixes, spec, message) => {
  expect(() => build(suffixes, spec)).toThrow(InvalidRequestError);
  expect(() => build(suffixes, spec)).toThrow(message);
});

test("suggests the annotation that was meant, and says nothing of other controllers'", () => {
  const { metadata } = service({
    internl: 'true',
    scheme: 'internal',
    name: 'x',
    internal: 'true',
  });
  expect(new ServiceAnnotations({ metadata }).misspelt().map(({ message }) => message)).toEqual([
    `annotation ${PREFIX}internl is unknown; did you mean ${PREFIX}internal?`,
  ]);
});

describe('classic ELB', () => {
  test.each<[Suffixes, string, string]>([
    [{ 'backend-protocol': 'https' }, 'TCP', 'TCP'],
    [{ 'backend-protocol': 'http' }, 'HTTP', 'HTTP'],
    [CERT, 'SSL', 'TCP'],
    [{ ...CERT, 'backend-protocol': 'https' }, 'HTTPS', 'HTTPS'],
    [{ ...CERT, 'ssl-ports': '443, web' }, 'SSL', 'TCP'],
    [{ ...CERT, 'ssl-ports': '443' }, 'TCP', 'TCP'],
  ])('listens for %j with %s to %s', (suffixes, Protocol, InstanceProtocol) => {
    expect(classic(suffixes).listeners).toMatchObject([{ Protocol, InstanceProtocol }]);
  });

  test.each<[Suffixes, CloudService['spec'], string, string]>([
    [{ 'backend-protocol': 'ssl' }, {}, '', 'SSL:30080'],
    [{ 'healthcheck-protocol': 'https' }, {}, '', 'HTTPS:30080/'],
    [{}, LOCAL, SHARED, 'HTTP:32000/healthz'],
    [{ 'healthcheck-port': 'traffic-port' }, LOCAL, '', 'HTTP:30080/healthz'],
    [{}, {}, SHARED, 'HTTP:10256/healthz'],
    [{ 'healthcheck-protocol': 'TCP', 'healthcheck-port': '22' }, {}, SHARED, 'TCP:22'],
  ])('probes for %j and %j', (suffixes, spec, config, target) => {
    expect(classic(suffixes, spec, config).healthCheck.Target).toBe(target);
  });
});

describe('NLB', () => {
  test('lets the shared probe win over annotations, except under traffic policy Local', () => {
    const probe = (spec = {}) =>
      network({ 'healthcheck-port': '22' }, spec, SHARED).listeners[0]!.targetGroup.probe;
    expect(probe()).toMatchObject({ protocol: 'HTTP', port: '10256', interval: 30 });
    expect(probe(LOCAL)).toMatchObject({ protocol: 'HTTP', port: '22', interval: 10 });
  });

  test('gives TLS only to TCP ports', () => {
    const ports = [udp, { port: 443, nodePort: 30443 }];
    expect(network(CERT, { ports }).listeners.map(({ protocol }) => protocol)).toEqual([
      'UDP',
      'TLS',
    ]);
  });

  test('reports what it has to ignore', () => {
    const { unapplied, listeners } = network({
      'proxy-protocol': '*',
      'healthcheck-timeout': '31',
    });
    expect(unapplied.map(({ reason }) => reason)).toEqual([
      'AnnotationIgnored',
      'AnnotationIgnored',
    ]);
    expect(listeners[0]!.targetGroup.probe.timeout).toBeUndefined();
  });
});
