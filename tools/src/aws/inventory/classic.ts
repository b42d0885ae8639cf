import {
  type ElasticLoadBalancing,
  type HealthCheck,
  type LoadBalancerAttributes,
  paginateDescribeLoadBalancers,
} from '@aws-sdk/client-elastic-load-balancing';
import { allPages, describeEach, type NameOf, type Pairs, pairs, sorted } from './plain.js';

export interface ClassicListener {
  port?: number;
  protocol?: string;
  instancePort?: number;
  instanceProtocol?: string;
  certificate?: string;
  policies: string[];
}

export interface ClassicLoadBalancer {
  name: string;
  scheme?: string;
  subnets: string[];
  securityGroups: string[];
  listeners: ClassicListener[];
  healthCheck?: HealthCheck;
  attributes: Omit<LoadBalancerAttributes, 'AdditionalAttributes'>;
  policies: { name?: string; type?: string; attributes: Pairs }[];
  backendPolicies: { instancePort?: number; policies: string[] }[];
  instances: string[];
  tags: Pairs;
}

export async function classicLoadBalancers(
  elb: ElasticLoadBalancing,
  nameOf: NameOf,
): Promise<ClassicLoadBalancer[]> {
  const pages = paginateDescribeLoadBalancers({ client: elb }, {});
  const all = await allPages(pages, (page) => page.LoadBalancerDescriptions);
  return describeEach(all, async ({ LoadBalancerName = '', ...found }) => {
    const { LoadBalancerAttributes: { AdditionalAttributes, ...attributes } = {} } =
      await elb.describeLoadBalancerAttributes({ LoadBalancerName });
    const { PolicyDescriptions } = await elb.describeLoadBalancerPolicies({ LoadBalancerName });
    const { TagDescriptions } = await elb.describeTags({ LoadBalancerNames: [LoadBalancerName] });
    return {
      name: LoadBalancerName,
      scheme: found.Scheme,
      subnets: sorted(found.Subnets?.map(nameOf)),
      securityGroups: sorted(found.SecurityGroups?.map(nameOf)),
      listeners: sorted(
        found.ListenerDescriptions?.map(({ Listener, PolicyNames }) => ({
          port: Listener?.LoadBalancerPort,
          protocol: Listener?.Protocol,
          instancePort: Listener?.InstancePort,
          instanceProtocol: Listener?.InstanceProtocol,
          certificate: Listener?.SSLCertificateId,
          policies: sorted(PolicyNames),
        })),
      ),
      healthCheck: found.HealthCheck,
      attributes,
      policies: sorted(
        PolicyDescriptions?.map((policy) => ({
          name: policy.PolicyName,
          type: policy.PolicyTypeName,
          attributes: pairs(
            policy.PolicyAttributeDescriptions?.map((attribute) => ({
              Key: attribute.AttributeName,
              Value: attribute.AttributeValue,
            })),
          ),
        })),
      ),
      backendPolicies: sorted(
        found.BackendServerDescriptions?.map(({ InstancePort, PolicyNames }) => ({
          instancePort: InstancePort,
          policies: sorted(PolicyNames),
        })),
      ),
      instances: sorted(found.Instances?.map(({ InstanceId }) => nameOf(InstanceId))),
      tags: pairs(TagDescriptions?.[0]?.Tags),
    };
  });
}
