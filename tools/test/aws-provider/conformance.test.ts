import { setTimeout as sleep } from 'node:timers/promises';
import { awsProvider } from '@outtree/aws-provider';
import type { Call, CloudNode } from '@outtree/cloud-provider-api';
import {
  conformanceChecks,
  type LoadBalancerFacts,
  type TestCloud,
} from '@outtree/cloud-provider-api/conformance';
import { afterAll, expect, test, vi } from 'vitest';
import { type AwsCluster, startAws } from '../../src/aws/index.js';
import { AwsError } from '../../src/aws/protocol.js';

const aws = await startAws();
for (const [name, value] of Object.entries(aws.env)) vi.stubEnv(name, value);
afterAll(() => aws.stop().finally(() => vi.unstubAllEnvs()));

let cluster: AwsCluster;
const idsOf = (node: CloudNode) => ({ InstanceIds: node.spec!.providerID!.split('/').slice(-1) });

async function instanceTags() {
  const { Reservations = [] } = await aws.ec2.describeInstances({});
  return Reservations.flatMap(({ Instances = [] }) => Instances).map(({ Tags = [] }) =>
    Tags.map(({ Key = '', Value = '' }) => `${Key}=${Value}`).sort(),
  );
}

const PREFIX = 'service.beta.kubernetes.io/aws-load-balancer-';

const providerOf = (served: AwsCluster, call: Call) =>
  awsProvider.create(
    {
      config: { path: 'cloud.conf', text: aws.cloudConfig(served) },
      clusterName: 'kubernetes',
      log: { info: vi.fn(), warn: vi.fn() },
      clock: { now: Date.now, sleep: (ms, signal) => sleep(ms / 100, undefined, { signal }) },
    },
    call,
  );

let stopIntercepting: (() => void) | undefined;

const cloud: TestCloud = {
  zone: 'us-east-1a',
  unknownProviderID: 'aws:///us-east-1a/i-0123456789abcdef0',
  createProvider: (call) => providerOf(cluster, call),
  async reset() {
    await aws.reset();
    // Other policies lack the rights to tag instances, and to read the tags of orphans.
    if (/(instanceTags|orphans):/.test(expect.getState().currentTestName ?? ''))
      aws.settings.policy = 'outtree';
    cluster = await aws.createCluster({ zones: 1 });
  },
  startMachine: async () => (await cluster.launchInstance()).node,
  stopMachine: (node) => aws.ec2.stopInstances(idsOf(node)),
  terminateMachine: (node) => aws.ec2.terminateInstances(idsOf(node)),
  startOutage() {
    aws.faults.fail(() => true, { code: 'ServiceUnavailable', status: 503 });
    return Promise.resolve();
  },
  snapshot: async () => ({ ...(await aws.inventory()), instanceTags: await instanceTags() }),
  wait: () => Promise.resolve(),
  ignoredFields: [],
  invalidAnnotations: { [`${PREFIX}healthcheck-interval`]: 'often' },
  async startMachineElsewhere() {
    const zone = 'us-east-1b';
    const subnet = { VpcId: cluster.vpcId, AvailabilityZone: zone, CidrBlock: '10.0.200.0/24' };
    const subnetId = (await aws.ec2.createSubnet(subnet)).Subnet?.SubnetId;
    return cluster.launchInstance({ zone, subnetId });
  },
  async describeMachine(node) {
    const { Reservations } = await aws.ec2.describeInstances(idsOf(node));
    const { PrivateIpAddress, PrivateDnsName, InstanceType } = Reservations![0]!.Instances![0]!;
    const addresses = [
      { type: 'InternalIP', address: PrivateIpAddress! },
      { type: 'InternalDNS', address: PrivateDnsName! },
    ];
    return { addresses, instanceType: InstanceType, region: 'us-east-1' };
  },
  async describeLoadBalancer() {
    const { classicLoadBalancers, networkLoadBalancers, targetGroups } = await aws.inventory();
    const listeners = [
      ...classicLoadBalancers
        .flatMap((each) => each.listeners)
        .map((each) => ({ ...each, nodePort: each.instancePort })),
      ...networkLoadBalancers
        .flatMap((each) => each.listeners)
        .map((each) => ({
          ...each,
          nodePort: targetGroups.find(({ name }) => name === each.targetGroup)?.port,
        })),
    ];
    const machines = new Set([
      ...classicLoadBalancers.flatMap(({ instances }) => instances),
      ...targetGroups.flatMap(({ targets }) => targets.map(({ id }) => id)),
    ]);
    const Filters = [{ Name: 'tag:Name', Values: [...machines] }];
    const { Reservations = [] } = await aws.ec2.describeInstances({ Filters });
    return {
      listeners: listeners as LoadBalancerFacts['listeners'],
      backends: Reservations.map(({ Instances }) => Instances![0]!.PrivateDnsName!),
    };
  },
  async addCluster() {
    const other = await aws.createCluster({ clusterId: 'other', zones: 1 });
    return {
      createProvider: (call) => providerOf(other, call),
      startMachine: async () => (await other.launchInstance()).node,
    };
  },
  shortenPages() {
    aws.faults.shortPages();
    return Promise.resolve(1);
  },
  interceptRequests(before) {
    stopIntercepting?.();
    stopIntercepting = aws.faults.intercept(
      () => true,
      (request, next) =>
        before().then(
          () => next(request),
          () => Promise.reject(new AwsError('ServiceUnavailable', undefined, 503)),
        ),
    );
  },
};

const checksOf = (tested: TestCloud) =>
  conformanceChecks(tested).catch(async (error: unknown) => {
    await aws.stop();
    throw error;
  });

/** All the checks take over ten minutes on moto, so these run only with OUTTREE_ALL_CHECKS=1. */
const LEFT_OUT = [
  /any failed|lease is lost|request that hangs|of many (?!machines is found)|creating the provider/,
  /heeds an edit|ensure of an edit|nothing to do|source ranges mean|they remember|invalid setting/,
  /: (updateBackends|describeHealth|serves) |orphans: (delete|list|a Service) |notices an outage/,
  /have a load balancer each|while there is no Node|Node with|order of the Nodes|again after/,
  /nodeLabelsOf|as a removal|never had|is doubted|sets each tag|attach again|of the same name/,
  /^with an NLB.*(isOtherCluster|leads to)/,
];

function declare(name: string, run: () => Promise<void>) {
  const isLeftOut = !process.env.OUTTREE_ALL_CHECKS && LEFT_OUT.some((each) => each.test(name));
  test.skipIf(isLeftOut)(name, run);
}

const checks = await checksOf(cloud);
test('the test cloud has every hook', () => expect(checks.skipped).toEqual([]));
for (const { name, run } of checks) declare(name, run);

const serviceAnnotations = { [`${PREFIX}type`]: 'nlb' };
for (const { name, run } of await checksOf({ ...cloud, serviceAnnotations })) {
  if (/^(loadBalancers|orphans):/.test(name)) declare(`with an NLB, ${name}`, run);
}
