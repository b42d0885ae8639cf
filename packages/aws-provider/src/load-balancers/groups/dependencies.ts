import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import type { LoadBalancer, TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Subnet } from '../subnets.js';
import { type OtherUsers, probedPort } from './node-rules.js';
import { portRule, ruleText } from './rules.js';

export interface Listed {
  readonly classic: readonly LoadBalancerDescription[];
  readonly network: readonly LoadBalancer[];
  readonly targetGroups: readonly TargetGroup[];
  readonly subnets: readonly Subnet[];
}

/** What all load balancers but the excepted ones depend on. */
export function dependenciesOf(
  { classic, network, targetGroups, subnets }: Listed,
  except: readonly (string | undefined)[],
): OtherUsers {
  const isOther = (found: { LoadBalancerName?: string }): boolean =>
    !except.includes(found.LoadBalancerName);
  const others = [...classic, ...network].filter(isOther);

  const cidrs = new Map<string | undefined, string | undefined>(
    subnets.map(({ id, cidr }) => [id, cidr]),
  );
  const rangesByArn = new Map(
    network
      .filter(isOther)
      .map(({ LoadBalancerArn, AvailabilityZones }) => [
        LoadBalancerArn,
        AvailabilityZones?.flatMap(({ SubnetId }) => cidrs.get(SubnetId) ?? []),
      ]),
  );
  const probes = targetGroups.flatMap(({ LoadBalancerArns, HealthCheckPort, Port = 0 }) => {
    const ranges = LoadBalancerArns?.flatMap((arn) => rangesByArn.get(arn) ?? []) ?? [];
    return ranges.map((range) =>
      ruleText(portRule('TCP', probedPort(HealthCheckPort, Port), range)),
    );
  });
  return {
    loadBalancers: new Set(others.map((other) => other.LoadBalancerName)),
    groupIds: new Set(others.flatMap((other) => other.SecurityGroups ?? [])),
    probes: new Set(probes),
  };
}
