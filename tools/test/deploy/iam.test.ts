import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { beforeEach, expect, test } from 'vitest';
import { createClients, REGION, startAws, SUBJECT_ACCESS_KEY } from '../../src/aws/index.js';
import { SHIPPED_ACTIONS, SHIPPED_POLICIES } from '../../src/aws/iam/shipped-policies.js';
import { recordingCall, useAws } from '../aws-provider/harness.js';
import { KINDS, nameOf, service, tcp } from '../aws-provider/services.js';
import { inRepository } from './tools.js';

const world = useAws({ zones: 1 });
const call = recordingCall();
const denials = () => world.aws.calls.filter(({ status }) => status === 403);

beforeEach(() => {
  world.aws.settings.policy = 'outtree';
});

test('the policies name exactly the actions that the provider has code for', () => {
  const folder = inRepository('packages/aws-provider/src');
  const used = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .flatMap(
      (file) =>
        readFileSync(join(folder, file), 'utf8').match(/(?<!as )\b[A-Z]\w+(?=Command\b)/g) ?? [],
    )
    .filter((name) => !name.includes('Classic'));
  // Elastic Load Balancing makes these in the caller's name.
  const indirect = SHIPPED_POLICIES.get('ccm.json')!
    .filter(({ Sid }) => Sid?.endsWith('ForFirstLoadBalancer'))
    .flatMap(({ Action }) => Action);
  const listed = [...SHIPPED_ACTIONS].filter((action) => !indirect.includes(action));
  expect(new Set(listed.map((action) => action.split(':')[1]))).toEqual(new Set(used));
});

test('the policy for a shadow is exactly the reading part of the others', () => {
  const reads = [...SHIPPED_POLICIES]
    .flatMap(([file, statements]) => (file === 'shadow.json' ? [] : statements))
    // Elastic Load Balancing makes these for a create, and we never do.
    .filter(({ Sid }) => Sid !== 'ReadForFirstLoadBalancer')
    .flatMap(({ Action }) => Action)
    .filter((action) => action.includes(':Describe'));
  expect(SHIPPED_POLICIES.get('shadow.json')).toEqual([
    { Sid: 'Read', Effect: 'Allow', Action: reads.toSorted(), Resource: '*' },
  ]);
});

test('a call that the policies lack fails the test that makes it', async () => {
  const aws = await startAws();
  const credentials = { accessKeyId: SUBJECT_ACCESS_KEY, secretAccessKey: 'dummy' };
  const asProvider = new EC2({ endpoint: aws.url, region: REGION, credentials });
  aws.settings.policy = 'admin';
  await asProvider.describeKeyPairs({});
  asProvider.destroy();
  await expect(aws.stop()).rejects.toThrow('deploy/iam lacks ec2:DescribeKeyPairs');
});

test.each(KINDS)("the conditions allow the whole life of the cluster's %s", async (_name, kind) => {
  world.aws.settings.hasElbServiceRole = false;
  const nodes = await world.launchNodes(2);
  const { loadBalancers } = await world.start({ NLBSecurityGroupMode: 'Managed' });
  await loadBalancers.ensure(
    service(1, { ...kind, 'additional-resource-tags': 'a=1' }),
    nodes,
    call,
  );
  const changed = service(
    1,
    { ...kind, 'additional-resource-tags': 'b=2', 'cross-zone-load-balancing-enabled': 'true' },
    { ports: [tcp(443, 31000)], loadBalancerSourceRanges: ['192.0.2.0/24'] },
  );
  await loadBalancers.ensure(changed, nodes.slice(1), call);
  await loadBalancers.delete(changed, call);
  expect(denials()).toEqual([]);
  expect(world.mutations()).toEqual(
    expect.arrayContaining(['RemoveTags', 'DeleteLoadBalancer', 'DeleteSecurityGroup']),
  );
});

test("the conditions keep another cluster's resources out of reach", async () => {
  const { loadBalancers } = await world.start();
  const [node] = await world.launchNodes(1);
  await loadBalancers.ensure(service(1), [node!], call);
  world.aws.settings.policyClusters = ['another'];
  const { ec2, elb } = createClients(world.aws.url, SUBJECT_ACCESS_KEY);
  const LoadBalancerName = nameOf(service(1));
  const Tags = [{ Key: 'kubernetes.io/cluster/another', Value: 'owned' }];
  const GroupId = await world.createGroup('bystander');
  const outcomes = await Promise.allSettled([
    elb.deleteLoadBalancer({ LoadBalancerName }),
    elb.addTags({ LoadBalancerNames: [LoadBalancerName], Tags }),
    ec2.deleteSecurityGroup({ GroupId }),
    ec2.createTags({ Resources: [GroupId], Tags }),
    ec2.createSecurityGroup({
      GroupName: 'untagged',
      Description: '-',
      VpcId: world.cluster.vpcId,
    }),
  ]);
  expect(outcomes.map(({ status }) => status)).not.toContain('fulfilled');
  expect(denials()).toHaveLength(outcomes.length);
});
