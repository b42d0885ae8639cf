import { setTimeout as sleep } from 'node:timers/promises';
import { awsProvider } from '@outtree/aws-provider';
import type { CloudNode } from '@outtree/cloud-provider-api';
import { conformanceChecks, type TestCloud } from '@outtree/cloud-provider-api/conformance';
import { afterAll, expect, test, vi } from 'vitest';
import { type AwsCluster, startAws } from '../../src/aws/index.js';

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

const cloud: TestCloud = {
  zone: 'us-east-1a',
  unknownProviderID: 'aws:///us-east-1a/i-0123456789abcdef0',
  createProvider: (call) =>
    awsProvider.create(
      {
        config: { path: 'cloud.conf', text: aws.cloudConfig(cluster) },
        clusterName: 'kubernetes',
        log: { info: vi.fn(), warn: vi.fn() },
        clock: { now: Date.now, sleep: (ms, signal) => sleep(ms / 100, undefined, { signal }) },
      },
      call,
    ),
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
};

const checksOf = (tested: TestCloud) =>
  conformanceChecks(tested).catch(async (error: unknown) => {
    await aws.stop();
    throw error;
  });

for (const { name, run } of await checksOf(cloud)) test(name, run);

const serviceAnnotations = { 'service.beta.kubernetes.io/aws-load-balancer-type': 'nlb' };
for (const { name, run } of await checksOf({ ...cloud, serviceAnnotations })) {
  if (/^(loadBalancers|orphans):/.test(name)) test(`with an NLB, ${name}`, run);
}
