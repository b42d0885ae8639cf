import type { CloudService } from '@outtree/cloud-provider-api';
import { Node, Service } from '@outtree/controller-framework/kinds';
import { startCluster } from '@outtree/controller-framework/testing';
import { expect, onTestFinished, test } from 'vitest';
import { certificateArn, type Inventory } from '../../src/aws/index.js';
import { recordingCall, useAws } from './harness.js';
import { startUpstream } from './oracle.js';
import { annotations, NLB, type Suffixes } from './services.js';

const world = useAws();

const TWO_PORTS = {
  ports: [
    { name: 'http', port: 80 },
    { name: 'https', port: 443 },
  ],
};
const LOCAL = { externalTrafficPolicy: 'Local' };
const RANGES = { loadBalancerSourceRanges: ['192.0.2.7/24', '198.51.100.0/24'] };
const TLS = {
  'ssl-cert': certificateArn(),
  'ssl-negotiation-policy': 'ELBSecurityPolicy-TLS-1-2-2017-01',
};
const SETTINGS = {
  'additional-resource-tags': 'team=web, empty=,bare',
  'target-node-labels': 'edge=yes',
  'cross-zone-load-balancing-enabled': 'True',
  'access-log-enabled': '1',
  'access-log-s3-bucket-name': 'logs',
  'access-log-s3-bucket-prefix': 'web',
  'healthcheck-protocol': 'HTTP',
  'healthcheck-port': '8080',
  'healthcheck-path': '/ready',
  'healthcheck-interval': '20',
  'healthcheck-timeout': '4',
  'healthcheck-healthy-threshold': '4',
  'healthcheck-unhealthy-threshold': '4',
};

async function everyAnnotation(): Promise<[Suffixes, object?][]> {
  const [given, extra] = [await world.createGroup('given'), await world.createGroup('extra')];
  const { AllocationId } = await world.aws.ec2.allocateAddress({ Domain: 'vpc' });
  return [
    [{}],
    [
      { internal: '0.0.0.0/0', 'backend-protocol': 'http' },
      { ...LOCAL, ...RANGES },
    ],
    [
      { ...TLS, 'ssl-ports': 'https', 'backend-protocol': 'http', 'extra-security-groups': extra },
      TWO_PORTS,
    ],
    [
      { ...TLS, 'backend-protocol': 'ssl', 'proxy-protocol': '*', 'security-groups': given },
      TWO_PORTS,
    ],
    [
      { 'healthcheck-port': 'traffic-port', 'healthcheck-protocol': 'TCP', subnets: 'public-b' },
      LOCAL,
    ],
    [
      {
        ...SETTINGS,
        'access-log-emit-interval': '5',
        'connection-draining-enabled': 'true',
        'connection-draining-timeout': '30',
        'connection-idle-timeout': '90',
      },
    ],
    [NLB],
    [
      { ...NLB, internal: 'true' },
      { ...LOCAL, ...RANGES },
    ],
    [{ ...NLB, ...TLS, 'ssl-ports': '443', 'backend-protocol': 'ssl' }, TWO_PORTS],
    [
      {
        ...NLB,
        subnets: 'public-a',
        'eip-allocations': AllocationId!,
        'healthcheck-port': '10256',
      },
      { ports: [{ port: 53, protocol: 'UDP' }] },
    ],
    [{ ...NLB, ...SETTINGS }],
  ];
}

/** Leaves out what docs/differences/aws.md explains. */
function comparable(inventory: Inventory) {
  const copy = structuredClone(inventory);
  for (const listener of copy.networkLoadBalancers.flatMap(({ listeners }) => listeners))
    listener.tags = {};
  for (const { healthCheck } of copy.targetGroups) delete healthCheck.timeout;
  for (const group of copy.securityGroups) {
    const open = group.rules.filter(
      ({ protocol, source }) => protocol === 'tcp' && source === '0.0.0.0/0',
    );
    group.rules = group.rules.filter(
      ({ description, fromPort }) =>
        !description?.includes('/health=') || !open.some((rule) => rule.fromPort === fromPort),
    );
  }
  return copy;
}

test('takes over from the provider of Kubernetes 1.25, builds the same, and hands back', async () => {
  world.useOurPolicy();
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const { client } = cluster;
  const nodes = [];
  for (const [index, { name: zone }] of world.cluster.zones.entries()) {
    const { node } = await world.cluster.launchInstance({ zone });
    const labelled = {
      ...node,
      metadata: { ...node.metadata, labels: { edge: index ? 'no' : 'yes' } },
    };
    await client.create(Node, {
      ...labelled,
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    });
    nodes.push(labelled);
  }
  const services: CloudService[] = [];
  for (const [index, [suffixes, spec]] of (await everyAnnotation()).entries()) {
    const metadata = {
      namespace: 'default',
      name: `web-${index}`,
      annotations: annotations(suffixes),
    };
    const created = await client.create(Service, {
      metadata,
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }], ...spec },
    });
    services.push(created);
  }
  const empty = await world.aws.inventory();

  async function runUpstream() {
    const upstream = await startUpstream(cluster, world, '--controllers=service');
    const ensured = () =>
      new Set(upstream.output().match(/object="\S+"(?=.*"EnsuredLoadBalancer")/g)).size;
    await upstream.waitFor('every Service is ensured', () => ensured() === services.length);
    await upstream.stop();
    return world.aws.inventory();
  }

  const theirs = await runUpstream();
  const { loadBalancers } = await world.start();
  const call = recordingCall();
  for (const service of services) await loadBalancers.ensure(service, nodes, call);
  expect(call.changes).toEqual([]);

  for (const service of services) await loadBalancers.delete(service, call);
  expect(await world.aws.inventory()).toEqual(empty);
  for (const service of services) await loadBalancers.ensure(service, nodes, call);
  expect(comparable(await world.aws.inventory())).toEqual(comparable(theirs));

  world.aws.clearCalls();
  expect(comparable(await runUpstream())).toEqual(comparable(theirs));
  expect(
    world
      .mutations()
      .filter(
        (action) =>
          /^(Create|Delete|Deregister|Revoke)/.test(action) &&
          action !== 'CreateLoadBalancerPolicy',
      ),
  ).toEqual([]);
});
