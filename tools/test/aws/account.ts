import type {
  CreateListenerInput,
  CreateLoadBalancerInput,
  CreateTargetGroupInput,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { afterAll, afterEach, beforeAll } from 'vitest';
import {
  type AwsClients,
  type AwsCluster,
  createClients,
  startAws,
  SUBJECT_ACCESS_KEY,
  type TestAws,
} from '../../src/aws/index.js';
import { defaultSettings } from '../../src/aws/settings.js';

/** `ok`, or the code of the error as it is on the wire. */
export const outcome = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (error: unknown) => {
      const { Error: detail, name } = error as Error & { Error?: { Code: string } };
      return detail?.Code ?? name;
    },
  );

/** One account for the file. Settings and faults end with each test, and resources stay. */
export function useAccount() {
  let made = 0;
  const name = () => `made-${++made}`;
  const w = {
    aws: undefined as unknown as TestAws,
    cluster: undefined as unknown as AwsCluster,
    subject: undefined as unknown as AwsClients,
    name,

    async nlb(input?: Partial<CreateLoadBalancerInput>, as?: AwsClients) {
      const { elbv2 }: AwsClients = as ?? w.aws;
      const Subnets = input?.SubnetMappings ? undefined : [w.cluster.zones[0].publicSubnetId];
      const reply = await elbv2.createLoadBalancer({
        Name: name(),
        Type: 'network',
        Subnets,
        ...input,
      });
      return reply.LoadBalancers![0]!;
    },

    async targetGroup(input?: Partial<CreateTargetGroupInput>, as?: AwsClients) {
      const { elbv2 }: AwsClients = as ?? w.aws;
      const plain = { Name: name(), Protocol: 'TCP', Port: 30080, VpcId: w.cluster.vpcId } as const;
      return (await elbv2.createTargetGroup({ ...plain, ...input })).TargetGroups![0]!;
    },

    /** With a new NLB and a new target group, unless they are given. */
    async listener({
      TargetGroupArn,
      ...input
    }: Partial<CreateListenerInput> & { TargetGroupArn?: string } = {}) {
      TargetGroupArn ??= (await w.targetGroup()).TargetGroupArn;
      const { Listeners } = await w.aws.elbv2.createListener({
        LoadBalancerArn: input.LoadBalancerArn ?? (await w.nlb()).LoadBalancerArn,
        Protocol: 'TCP',
        Port: 80,
        DefaultActions: [{ Type: 'forward', TargetGroupArn }],
        ...input,
      });
      return { ...Listeners![0]!, TargetGroupArn };
    },

    async classic(input?: object, as?: AwsClients) {
      const { elb }: AwsClients = as ?? w.aws;
      const LoadBalancerName = name();
      await elb.createLoadBalancer({
        LoadBalancerName,
        Listeners: [{ Protocol: 'TCP', LoadBalancerPort: 80, InstancePort: 30080 }],
        Subnets: [w.cluster.zones[0].publicSubnetId],
        ...input,
      });
      return { LoadBalancerName };
    },

    async group() {
      const input = { GroupName: name(), Description: '-', VpcId: w.cluster.vpcId };
      return (await w.aws.ec2.createSecurityGroup(input)).GroupId!;
    },
  };

  beforeAll(async () => {
    w.aws = await startAws();
    w.cluster = await w.aws.createCluster();
    w.subject = createClients(w.aws.url, SUBJECT_ACCESS_KEY);
  });
  afterEach(() => {
    Object.assign(w.aws.settings, defaultSettings());
    w.aws.faults.clear();
  });
  afterAll(() => w.aws.stop());
  return w;
}
