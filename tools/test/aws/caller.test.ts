import { paginateDescribeSubnets } from '@aws-sdk/client-ec2';
import { paginateDescribeLoadBalancers } from '@aws-sdk/client-elastic-load-balancing';
import { paginateDescribeTargetGroups } from '@aws-sdk/client-elastic-load-balancing-v2';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { defaultSettings } from '../../src/aws/settings.js';
import { outcome, useAccount } from './account.js';

const w = useAccount();
const Tags = [{ Key: 'kubernetes.io/cluster/demo', Value: 'owned' }];
const DENIED = 'AccessDenied';

describe('IAM', () => {
  afterEach(() => void vi.unstubAllEnvs());

  test.each([
    ['outtree', ['ok', 'ok', 'ok', DENIED, DENIED]],
    ['upstream', [DENIED, 'ok', 'ok', 'ok', 'ok']],
    ['kops', [DENIED, DENIED, 'ok', DENIED, DENIED]],
    ['capa', [DENIED, DENIED, 'ok', 'ok', 'ok']],
    ['admin', ['ok', 'ok', 'ok', 'ok', 'ok']],
  ] as const)('under the policy %s', async (policy, expected) => {
    const { elbv2 } = w.subject;
    w.aws.settings.policy = policy;
    const SecurityGroups = [w.cluster.nodeSecurityGroupId];
    const { LoadBalancerArn } = await w.nlb({ Tags, SecurityGroups }, w.subject);
    const untagged = await w.nlb();
    expect([
      await outcome(elbv2.describeTags({ ResourceArns: [LoadBalancerArn!] })),
      await outcome(elbv2.setSecurityGroups({ LoadBalancerArn, SecurityGroups })),
      await outcome(elbv2.deleteLoadBalancer({ LoadBalancerArn })),
      await outcome(elbv2.deleteLoadBalancer({ LoadBalancerArn: untagged.LoadBalancerArn })),
      await outcome(w.targetGroup({}, w.subject)),
    ]).toEqual(expected);
  });

  test('a denial under a tag condition passes once the tag is seen', async () => {
    Object.assign(w.aws.settings, { policy: 'outtree', tagsUnseenMs: Infinity });
    const named = await w.classic({ Tags }, w.subject);
    expect(await outcome(w.subject.elb.deleteLoadBalancer(named))).toBe(DENIED);
    w.aws.settings.tagsUnseenMs = 0;
    expect(await outcome(w.subject.elb.deleteLoadBalancer(named))).toBe('ok');
  });

  test('a tag that is added or removed later counts, and EC2 says what is gone', async () => {
    w.aws.settings.policy = 'outtree';
    const GroupId = await w.group();
    const remove = () => outcome(w.subject.ec2.deleteSecurityGroup({ GroupId }));
    await w.aws.ec2.createTags({ Resources: [GroupId], Tags });
    await w.aws.ec2.deleteTags({ Resources: [GroupId], Tags });
    expect(await remove()).toBe('UnauthorizedOperation');
    await w.aws.ec2.createTags({ Resources: [GroupId], Tags });
    expect([await remove(), await remove()]).toEqual(['ok', 'InvalidGroup.NotFound']);
  });

  test("ELB reads EC2 with the caller's rights", async () => {
    const { AllocationId } = await w.aws.ec2.allocateAddress({ Domain: 'vpc' });
    const SubnetMappings = [{ SubnetId: w.cluster.zones[0].publicSubnetId, AllocationId }];
    const create = () => w.nlb({ Tags, SubnetMappings }, w.subject);
    Object.assign(w.aws.settings, { policy: 'upstream', hasElbServiceRole: false });
    await expect(create()).rejects.toThrow('ec2:DescribeAddresses');
    await expect(w.classic({}, w.subject)).rejects.toThrow('ec2:DescribeAccountAttributes');
    w.aws.settings.policy = 'outtree';
    expect(await outcome(create())).toBe('ok');
  });

  test('the environment names the default policy', () => {
    vi.stubEnv('OUTTREE_IAM_POLICY', 'kops');
    expect(defaultSettings().policy).toBe('kops');
    vi.stubEnv('OUTTREE_IAM_POLICY', 'kOps');
    expect(defaultSettings).toThrow(/not one of .*kops/);
  });
});

describe('faults', () => {
  beforeEach(() => {
    w.aws.settings.policy = 'admin';
  });

  test('reads of ELBv2 lag, and writes do not', async () => {
    const { elbv2 } = w.subject;
    const { LoadBalancerArn, ListenerArn } = await w.listener();
    const undo = w.aws.faults.lagReads(Infinity);
    await elbv2.deleteLoadBalancer({ LoadBalancerArn });
    const Names = [(await w.nlb()).LoadBalancerName!];
    expect((await elbv2.describeListeners({ LoadBalancerArn })).Listeners).toMatchObject([
      { ListenerArn },
    ]);
    expect(await outcome(elbv2.deleteListener({ ListenerArn }))).toBe('ListenerNotFound');
    expect(await outcome(elbv2.describeLoadBalancers({ Names }))).toBe('LoadBalancerNotFound');
    expect(await outcome(w.aws.elbv2.describeLoadBalancers({ Names }))).toBe('ok');
    undo();
    expect(await outcome(elbv2.describeLoadBalancers({ Names }))).toBe('ok');
  });

  test('reads of a classic load balancer lag', async () => {
    const { elb } = w.subject;
    const old = await w.classic({ Tags });
    w.aws.faults.lagReads(Infinity);
    await elb.deleteLoadBalancer(old);
    const outcomes = ({ LoadBalancerName } = old) =>
      Promise.all([
        outcome(elb.describeLoadBalancers({ LoadBalancerNames: [LoadBalancerName] })),
        outcome(elb.describeTags({ LoadBalancerNames: [LoadBalancerName] })),
        outcome(elb.describeLoadBalancerAttributes({ LoadBalancerName })),
        outcome(elb.describeLoadBalancerPolicies({ LoadBalancerName })),
      ]);
    expect(await outcomes(old)).toEqual(Array(4).fill('ok'));
    expect(await outcomes(await w.classic())).toEqual(Array(4).fill('LoadBalancerNotFound'));
  });

  test('reads of rules and routes lag, and catch up', async () => {
    const { ec2 } = w.subject;
    const [GroupId, RouteTableId] = [await w.group(), w.cluster.routeTableId];
    const rule = {
      GroupId,
      IpPermissions: [{ IpProtocol: '-1', IpRanges: [{ CidrIp: '0.0.0.0/0' }] }],
    };
    const counts = async () => {
      const { SecurityGroups } = await ec2.describeSecurityGroups({
        Filters: [{ Name: 'group-id', Values: [GroupId] }],
      });
      const { RouteTables } = await ec2.describeRouteTables({
        Filters: [{ Name: 'tag:Name', Values: ['private'] }],
      });
      return [
        ...SecurityGroups!.map((group) => group.IpPermissions!.length),
        ...RouteTables!.map((table) => table.Routes!.length),
      ];
    };
    w.aws.faults.lagReads(Infinity);
    await ec2.authorizeSecurityGroupIngress(rule);
    await ec2.createRoute({
      RouteTableId,
      DestinationCidrBlock: '0.0.0.0/0',
      GatewayId: w.cluster.internetGatewayId,
    });
    expect(await counts()).toEqual([0, 1]);
    expect(await outcome(ec2.authorizeSecurityGroupIngress(rule))).toBe(
      'InvalidPermission.Duplicate',
    );
    w.aws.faults.lagReads(100);
    await expect.poll(counts).toEqual([1, 2]);
  });

  test('pages are empty or short, and lose nothing', async () => {
    const { ec2, elb, elbv2 } = w.subject;
    await Promise.all([w.classic(), w.classic(), w.targetGroup(), w.targetGroup()]);
    async function listed<Page>(
      pages: AsyncIterable<Page>,
      itemsOf: (page: Page) => unknown[] | undefined,
    ) {
      const all = [];
      for await (const page of pages) all.push(itemsOf(page));
      return all;
    }
    const lists = () =>
      Promise.all([
        listed(paginateDescribeSubnets({ client: ec2 }, {}), (page) => page.Subnets),
        listed(
          paginateDescribeLoadBalancers({ client: elb }, {}),
          (page) => page.LoadBalancerDescriptions,
        ),
        listed(paginateDescribeTargetGroups({ client: elbv2 }, {}), (page) => page.TargetGroups),
      ]);
    const whole = await lists();
    w.aws.faults.shortPages();
    expect(await lists()).toEqual(
      whole.map((pages) => [[], ...pages.flat().map((item) => [item])]),
    );
  });

  test('each ELB API has buckets that its actions share', async () => {
    const { elb, elbv2 } = w.subject;
    w.aws.faults.throttleLikeElb({
      reads: { burst: 1, perSecond: 0 },
      account: { burst: 2, perSecond: 0 },
    });
    expect([
      await outcome(elbv2.describeLoadBalancers({})),
      await outcome(elbv2.describeTargetGroups({})),
      await outcome(elb.describeLoadBalancers({})),
      await outcome(w.targetGroup({}, w.subject)),
      await outcome(w.targetGroup({}, w.subject)),
    ]).toEqual(['ok', 'Throttling', 'ok', 'ok', 'Throttling']);
  });
});
