import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { network, type Spec, type Suffixes, tagsOf } from '../../../test/samples.js';

const CERT = { 'ssl-cert': 'arn:aws:acm:x' };
const LOCAL = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 };
const SHARED = 'ClusterServiceLoadBalancerHealthProbeMode=Shared';
const tcp = { port: 80, nodePort: 30080 };
const udp = { ...tcp, protocol: 'UDP' };
const https = { port: 443, nodePort: 30443 };
const attributes = (text: string) => ({ 'target-group-attributes': text });

test.each<[Suffixes, (typeof tcp | { port: number })[], string[]]>([
  [{}, [{ port: 79 }, tcp], ['TCP 80 to TCP 30080']],
  [{}, [tcp, udp], ['TCP_UDP 80 to TCP_UDP 30080']],
  [{ 'backend-protocol': 'ssl' }, [tcp], ['TCP 80 to TCP 30080']],
  [CERT, [udp, https], ['UDP 80 to UDP 30080', 'TLS 443 to TCP 30443']],
  [{ ...CERT, 'backend-protocol': 'ssl' }, [https], ['TLS 443 to TLS 30443']],
])('listens for %j on %j', (suffixes, ports, expected) => {
  const listeners = network(suffixes, { ports }).listeners.map(
    ({ protocol, port, targetGroup: to }) => `${protocol} ${port} to ${to.protocol} ${to.nodePort}`,
  );
  expect(listeners).toEqual(expected);
});

const USUAL = {
  protocol: 'TCP',
  port: 'traffic-port',
  interval: 30,
  healthyThreshold: 3,
  unhealthyThreshold: 3,
};
const KUBE_PROXY = { protocol: 'HTTP', path: '/healthz' };
const LOCALLY = {
  ...KUBE_PROXY,
  port: '32000',
  interval: 10,
  healthyThreshold: 2,
  unhealthyThreshold: 2,
};

test.each<[Suffixes, Spec, string, object]>([
  [{}, {}, '', {}],
  [{}, LOCAL, '', LOCALLY],
  [{ 'healthcheck-path': '/up' }, {}, '', {}],
  [{ 'healthcheck-path': '/up' }, LOCAL, '', { ...LOCALLY, path: '/up' }],
  [{ 'healthcheck-protocol': 'https' }, {}, '', { protocol: 'HTTPS', path: '/' }],
  [{ 'healthcheck-interval': '5' }, {}, '', { interval: 5 }],
  [{}, { ports: [udp] }, '', { port: '10256' }],
  [{}, { ...LOCAL, ports: [udp] }, '', LOCALLY],
  [{}, { ports: [udp, https] }, '', { port: '30443' }],
  [{}, { ports: [udp, tcp] }, '', {}],
  [{ 'healthcheck-port': 'traffic-port' }, { ports: [udp] }, '', {}],
  [{ 'healthcheck-success-codes': '200' }, {}, '', {}],
  [{ 'healthcheck-success-codes': '200, 204' }, LOCAL, '', { ...LOCALLY, successCodes: '200,204' }],
  [{ 'healthcheck-success-codes': '200-399' }, LOCAL, '', { ...LOCALLY, successCodes: '200-399' }],
  [{ 'healthcheck-success-codes': '100' }, LOCAL, '', LOCALLY],
  [{ 'healthcheck-healthy-threshold': '4' }, {}, '', { healthyThreshold: 4 }],
  [{ 'healthcheck-unhealthy-threshold': '5' }, {}, '', { unhealthyThreshold: 5 }],
  [{ 'healthcheck-port': '22' }, {}, SHARED, { ...KUBE_PROXY, port: '10256' }],
  [{ 'healthcheck-port': '22' }, LOCAL, SHARED, { ...LOCALLY, port: '22' }],
])('probes for %j with %j under %j', (suffixes, spec, setting, probe) => {
  const { listeners } = network(suffixes, spec, setting);
  expect(listeners[0]!.targetGroup.probe).toEqual({ ...USUAL, ...probe });
});

test.each([
  [1, 30, false],
  [2, 30, true],
  [30, 30, true],
  [31, 30, false],
  [120, 300, true],
  [121, 300, false],
])('follows a timeout of %i with an interval of %i: %s', (timeout, interval, follows) => {
  const { listeners, unapplied } = network({
    'healthcheck-timeout': String(timeout),
    'healthcheck-interval': String(interval),
  });
  expect(listeners[0]!.targetGroup.probe.timeout).toBe(follows ? timeout : undefined);
  expect(unapplied).toMatchObject(follows ? [] : [{ reason: 'AnnotationIgnored' }]);
});

const LOG = { 'access-log-s3-bucket-name': 'b', 'access-log-s3-bucket-prefix': 'p' };
const OFF = { 'load_balancing.cross_zone.enabled': 'false', 'access_logs.s3.enabled': 'false' };
const logging = (bucket: string, prefix: string) => ({
  'access_logs.s3.enabled': 'true',
  'access_logs.s3.bucket': bucket,
  'access_logs.s3.prefix': prefix,
});

test.each<[Suffixes, object]>([
  [LOG, {}],
  [{ ...LOG, 'access-log-enabled': 'true' }, logging('b', 'p')],
  [{ 'access-log-enabled': 'true' }, logging('', '')],
  [{ 'cross-zone-load-balancing-enabled': 'T' }, { 'load_balancing.cross_zone.enabled': 'true' }],
])('has attributes for %j', (suffixes, expected) => {
  expect(network(suffixes).attributes).toEqual(tagsOf({ ...OFF, ...expected }));
});

const CROSS = 'load_balancing.cross_zone.enabled';

test.each<[string, Suffixes, string[], string[]]>([
  ['sets one that has a default', { attributes: `${CROSS}=true` }, Object.keys(OFF), [CROSS]],
  [
    'yields to its own annotation',
    { attributes: `${CROSS}=true,a=b`, 'cross-zone-load-balancing-enabled': 'false' },
    Object.keys(OFF),
    ['a'],
  ],
  [
    'yields to that of the logs',
    { attributes: 'access_logs.s3.bucket=b,a=b', 'access-log-enabled': 'false' },
    Object.keys(OFF),
    ['a'],
  ],
  ['brings back no default by a slip', { attributes: `${CROSS} true` }, [], []],
])('the annotation attributes %s', (_, suffixes, usual, more) => {
  const { attributes: known, moreAttributes } = network(suffixes);
  expect([[...known.keys()], [...moreAttributes.keys()]]).toEqual([usual, more]);
});

test.each([
  ['deregistration_delay.timeout_seconds', '30', tcp],
  ['proxy_protocol_v2.enabled', 'True', udp],
  ['preserve_client_ip.enabled', 'true', udp],
  ['preserve_client_ip.enabled', 'false', tcp],
])('takes %s=%s with %j', (key, value, port) => {
  const model = network(attributes(`${key}=${value}`), { ports: [port] });
  expect(model.targetGroupAttributes).toEqual(tagsOf({ [key]: value.toLowerCase() }));
});

test.each<[Suffixes, Spec, object]>([
  [{}, {}, { addressType: undefined, elasticIps: [], privateIps: [], unapplied: [] }],
  [{}, { ipFamilies: ['IPv4'] }, { addressType: undefined }],
  [{}, { ipFamilies: ['IPv4', 'IPv6'] }, { addressType: 'dualstack' }],
  [{ 'ip-address-type': 'IPv4' }, { ipFamilies: ['IPv6'] }, { addressType: 'ipv4' }],
  [{ 'ip-address-type': 'dualstack' }, {}, { addressType: 'dualstack' }],
  [{ 'ip-address-type': 'v6' }, {}, { addressType: 'unreadable' }],
  [
    { 'ssl-cert': 'arn:a, arn:b', 'alpn-policy': 'none' },
    {},
    { listeners: [{ certificates: ['arn:a', 'arn:b'], alpnPolicy: 'None' }] },
  ],
  [{ attributes: 'a.enabled=True' }, {}, { moreAttributes: tagsOf({ 'a.enabled': 'true' }) }],
  [{ 'eip-allocations': 'eipalloc-1a' }, {}, { elasticIps: ['eipalloc-1a'] }],
  [{ 'private-ipv4-addresses': '10.0.1.50' }, {}, { privateIps: ['10.0.1.50'] }],
  [{ 'proxy-protocol': '*' }, {}, { unapplied: [{ reason: 'AnnotationIgnored' }] }],
])('reads %j with %j', (suffixes, spec, model) => {
  expect(network(suffixes, spec)).toMatchObject(model);
});

test.each<[Suffixes, Spec, string | RegExp]>([
  [{}, { ports: [udp, { ...tcp, nodePort: 30081 }] }, 'must share a node port'],
  [CERT, { ports: [udp, tcp] }, 'cannot have TLS'],
  [CERT, { ports: [tcp, udp] }, 'cannot have TLS'],
  [{ 'healthcheck-protocol': 'SSL' }, {}, 'TCP or HTTP or HTTPS'],
  [{ 'eip-allocations': 'eipalloc-1 eipalloc-2' }, {}, 'such as eipalloc-'],
  [{ 'private-ipv4-addresses': '10.0.1.5 10.0.2.5' }, {}, 'such as 10.'],
  [attributes('a b=true'), {}, 'key=value'],
  [attributes('proxy_protocol_v2.enabled=true;false'), {}, 'attributes is "proxy'],
  [attributes('preserve_client_ip.enabled=false'), { ports: [udp, https] }, /attributes is.*UDP/],
])('refuses %j with %j', (suffixes, spec, message) => {
  expect(() => network(suffixes, spec)).toThrow(InvalidRequestError);
  expect(() => network(suffixes, spec)).toThrow(message);
});
