import { InvalidRequestError } from '@outtree/cloud-provider-api';
import { expect, test } from 'vitest';
import { classic, type Spec, type Suffixes } from '../../../test/samples.js';

const CERT = { 'ssl-cert': 'arn:aws:acm:x' };
const LOCAL = { externalTrafficPolicy: 'Local', healthCheckNodePort: 32000 };
const SHARED = 'ClusterServiceLoadBalancerHealthProbeMode=Shared';
const TRAFFIC = { 'healthcheck-port': 'Traffic-Port' };
const web = { port: 80, nodePort: 30080 };

test("has upstream's defaults", () => {
  const model = classic({}, { ports: [{ port: 79 }, web, { port: 81, nodePort: 30081 }] });
  expect(model).toMatchObject({
    listeners: [{ LoadBalancerPort: 80, InstancePort: 30080 }, { LoadBalancerPort: 81 }],
    healthCheck: {
      Target: 'TCP:30080',
      Interval: 10,
      Timeout: 5,
      HealthyThreshold: 2,
      UnhealthyThreshold: 6,
    },
    proxyProtocol: false,
    unapplied: [{ reason: 'PortNotServed' }],
  });
  expect(model.attributes).toEqual({
    AccessLog: { Enabled: false },
    ConnectionDraining: { Enabled: false },
    ConnectionSettings: { IdleTimeout: 60 },
    CrossZoneLoadBalancing: { Enabled: false },
  });
});

test.each<[Suffixes, string, string]>([
  [{ 'backend-protocol': 'https' }, 'TCP', 'TCP'],
  [{ 'backend-protocol': 'http' }, 'HTTP', 'HTTP'],
  [CERT, 'SSL', 'TCP'],
  [{ ...CERT, 'backend-protocol': 'http' }, 'HTTPS', 'HTTP'],
  [{ ...CERT, 'backend-protocol': 'https' }, 'HTTPS', 'HTTPS'],
  [{ ...CERT, 'backend-protocol': 'ssl' }, 'SSL', 'SSL'],
  [{ ...CERT, 'ssl-ports': '443' }, 'TCP', 'TCP'],
])('listens for %j with %s to %s', (suffixes, Protocol, InstanceProtocol) => {
  expect(classic(suffixes).listeners).toMatchObject([{ Protocol, InstanceProtocol }]);
});

test.each<[Suffixes, Spec, string, string]>([
  [{ 'backend-protocol': 'ssl' }, {}, '', 'SSL:30080'],
  [{ 'backend-protocol': 'https' }, {}, '', 'SSL:30080'],
  [{ 'healthcheck-protocol': 'https' }, {}, '', 'HTTPS:30080/'],
  [{ 'healthcheck-protocol': 'ssl', 'healthcheck-path': '/up' }, {}, '', 'SSL:30080'],
  [{ 'healthcheck-protocol': 'http', 'healthcheck-path': '/up' }, LOCAL, '', 'HTTP:32000/up'],
  [{}, LOCAL, SHARED, 'HTTP:32000/healthz'],
  [TRAFFIC, {}, '', 'TCP:30080'],
  [TRAFFIC, LOCAL, '', 'HTTP:30080/healthz'],
  [{}, {}, SHARED, 'HTTP:10256/healthz'],
  [{ 'healthcheck-protocol': 'TCP', 'healthcheck-port': '22' }, {}, SHARED, 'TCP:22'],
])('probes for %j and %j', (suffixes, spec, setting, target) => {
  expect(classic(suffixes, spec, setting).healthCheck.Target).toBe(target);
});

test.each<[string, string, object]>([
  ['healthcheck-interval', '6', { Interval: 6 }],
  ['healthcheck-timeout', '9', { Timeout: 9 }],
  ['healthcheck-healthy-threshold', '3', { HealthyThreshold: 3 }],
  ['healthcheck-unhealthy-threshold', '4', { UnhealthyThreshold: 4 }],
  ['access-log-enabled', 'true', { AccessLog: { Enabled: true } }],
  ['access-log-emit-interval', '5', { AccessLog: { EmitInterval: 5 } }],
  ['access-log-s3-bucket-name', 'b', { AccessLog: { S3BucketName: 'b' } }],
  ['access-log-s3-bucket-prefix', 'p', { AccessLog: { S3BucketPrefix: 'p' } }],
  ['connection-draining-enabled', 'true', { ConnectionDraining: { Enabled: true } }],
  ['connection-draining-timeout', '3600', { ConnectionDraining: { Timeout: 3600 } }],
  ['connection-idle-timeout', '4000', { ConnectionSettings: { IdleTimeout: 4000 } }],
  ['cross-zone-load-balancing-enabled', 'true', { CrossZoneLoadBalancing: { Enabled: true } }],
  ['extra-security-groups', 'sg-1', { groups: { given: [], extra: ['sg-1'] } }],
  ['security-groups', 'sg-2b,sg-1a', { groups: { given: ['sg-2b', 'sg-1a'], extra: [] } }],
  ['proxy-protocol', '*', { proxyProtocol: true }],
])('reads %s: %s', (suffix, value, expected) => {
  const { healthCheck, attributes, ...rest } = classic({ [suffix]: value });
  expect({ ...healthCheck, ...attributes, ...rest }).toMatchObject(expected);
});

test.each<[Suffixes, Spec, string | RegExp]>([
  [{}, { ports: [web, { ...web, protocol: 'UDP' }] }, 'needs an NLB'],
  [{ 'access-log-enabled': 'yes' }, {}, 'access-log-enabled is "yes"'],
  [{ 'access-log-emit-interval': '10' }, {}, '5 or 60'],
  [{ 'connection-idle-timeout': '1e3' }, {}, 'from 1 to 4000'],
  [{ 'healthcheck-timeout': '10' }, {}, /timeout of 10 .*interval of 10/],
  [{ 'healthcheck-interval': '5' }, {}, /timeout of 5 .*interval of 5/],
  [{ 'proxy-protocol': 'true' }, {}, 'must be *'],
  [{ ...CERT, 'backend-protocol': 'h2' }, {}, 'http or https or ssl or tcp'],
  [{ 'ssl-cert': 'arn:a,arn:b' }, {}, 'more than one needs an NLB'],
])('refuses %j with %j', (suffixes, spec, message) => {
  expect(() => classic(suffixes, spec)).toThrow(InvalidRequestError);
  expect(() => classic(suffixes, spec)).toThrow(message);
});
