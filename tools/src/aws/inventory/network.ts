import {
  type ElasticLoadBalancingV2,
  paginateDescribeListeners,
  paginateDescribeLoadBalancers,
  paginateDescribeTargetGroups,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import { allPages, describeEach, type NameOf, type Pairs, pairs, sorted } from './plain.js';

export interface NetworkListener {
  port?: number;
  protocol?: string;
  targetGroup?: string;
  certificate?: string;
  /** Those beside the default one. Absent if there are none. */
  moreCertificates?: string[];
  sslPolicy?: string;
  alpnPolicy?: string;
  tags: Pairs;
}

export interface NetworkLoadBalancer {
  name?: string;
  scheme?: string;
  ipAddressType?: string;
  subnets: string[];
  /** The Elastic IP allocation or private address of each subnet that has one. */
  addresses: Pairs;
  securityGroups: string[];
  listeners: NetworkListener[];
  attributes: Pairs;
  tags: Pairs;
}

export interface TargetGroup {
  name?: string;
  port?: number;
  protocol?: string;
  targetType?: string;
  healthCheck: Record<string, string | number | undefined>;
  attributes: Pairs;
  /** Without those that are draining. */
  targets: { id: string; port?: number }[];
  tags: Pairs;
}

export async function networkLoadBalancers(
  client: ElasticLoadBalancingV2,
  nameOf: NameOf,
): Promise<NetworkLoadBalancer[]> {
  const pages = paginateDescribeLoadBalancers({ client }, {});
  const all = await allPages(pages, (page) => page.LoadBalancers);
  return describeEach(all, async ({ LoadBalancerArn, AvailabilityZones = [], ...found }) => ({
    name: found.LoadBalancerName,
    scheme: found.Scheme,
    ipAddressType: found.IpAddressType,
    subnets: sorted(AvailabilityZones.map(({ SubnetId }) => nameOf(SubnetId))),
    addresses: pairs(
      AvailabilityZones.flatMap(({ SubnetId, LoadBalancerAddresses = [] }) =>
        LoadBalancerAddresses.map((address) => ({
          Key: nameOf(SubnetId),
          Value: nameOf(address.AllocationId ?? address.PrivateIPv4Address),
        })),
      ),
    ),
    securityGroups: sorted(found.SecurityGroups?.map(nameOf)),
    listeners: await listeners(client, LoadBalancerArn),
    attributes: pairs(
      (await client.describeLoadBalancerAttributes({ LoadBalancerArn })).Attributes,
    ),
    tags: await tagsOf(client, LoadBalancerArn),
  }));
}

async function listeners(
  client: ElasticLoadBalancingV2,
  LoadBalancerArn: string | undefined,
): Promise<NetworkListener[]> {
  const pages = paginateDescribeListeners({ client }, { LoadBalancerArn });
  return describeEach(await allPages(pages, (page) => page.Listeners), async (listener) => ({
    port: listener.Port,
    protocol: listener.Protocol,
    targetGroup: listener.DefaultActions?.[0]?.TargetGroupArn?.split('/')[1],
    certificate: listener.Certificates?.[0]?.CertificateArn,
    moreCertificates: listener.SslPolicy
      ? await moreCertificates(client, listener.ListenerArn)
      : undefined,
    sslPolicy: listener.SslPolicy,
    alpnPolicy: listener.AlpnPolicy?.[0],
    tags: await tagsOf(client, listener.ListenerArn),
  }));
}

async function moreCertificates(
  client: ElasticLoadBalancingV2,
  ListenerArn: string | undefined,
): Promise<string[] | undefined> {
  const { Certificates = [] } = await client.describeListenerCertificates({ ListenerArn });
  const arns = Certificates.flatMap(({ IsDefault, CertificateArn = '' }) =>
    IsDefault ? [] : CertificateArn,
  );
  return arns.length > 0 ? sorted(arns) : undefined;
}

export async function targetGroups(
  client: ElasticLoadBalancingV2,
  nameOf: NameOf,
): Promise<TargetGroup[]> {
  const pages = paginateDescribeTargetGroups({ client }, {});
  const all = await allPages(pages, (page) => page.TargetGroups);
  return describeEach(all, async ({ TargetGroupArn, ...found }) => {
    const { TargetHealthDescriptions } = await client.describeTargetHealth({ TargetGroupArn });
    const { Attributes } = await client.describeTargetGroupAttributes({ TargetGroupArn });
    return {
      name: found.TargetGroupName,
      port: found.Port,
      protocol: found.Protocol,
      targetType: found.TargetType,
      healthCheck: {
        protocol: found.HealthCheckProtocol,
        port: found.HealthCheckPort,
        path: found.HealthCheckPath,
        matcher: found.Matcher?.HttpCode,
        interval: found.HealthCheckIntervalSeconds,
        timeout: found.HealthCheckTimeoutSeconds,
        healthyThreshold: found.HealthyThresholdCount,
        unhealthyThreshold: found.UnhealthyThresholdCount,
      },
      attributes: pairs(Attributes),
      targets: sorted(
        TargetHealthDescriptions?.filter(
          ({ TargetHealth }) => TargetHealth?.State !== 'draining',
        ).map(({ Target }) => ({
          id: nameOf(Target?.Id),
          port: Target?.Port,
        })),
      ),
      tags: await tagsOf(client, TargetGroupArn),
    };
  });
}

async function tagsOf(client: ElasticLoadBalancingV2, arn = ''): Promise<Pairs> {
  return pairs((await client.describeTags({ ResourceArns: [arn] })).TagDescriptions?.[0]?.Tags);
}
