import type { Sync } from '../sync.js';
import { type OtherUsers, probedPort } from './node-rules.js';
import { portRule, ruleText } from './rules.js';

/** What all load balancers but the excepted ones depend on. Probes cost two more lists. */
export async function findOtherUsers(
  sync: Sync,
  except: readonly string[],
  { withProbes }: { readonly withProbes: boolean },
): Promise<OtherUsers> {
  const { account } = sync;
  const [classic, network, targetGroups, subnets] = await Promise.all([
    sync.read(account.classic),
    sync.read(account.network),
    withProbes ? sync.read(account.targetGroups) : [],
    withProbes ? sync.read(account.subnets) : [],
  ]);
  const isOther = ({ LoadBalancerName = '' }): boolean => !except.includes(LoadBalancerName);
  const others = [...classic, ...network].filter(isOther);

  const cidrs = new Map(subnets.map(({ id, cidr }) => [id, cidr]));
  const rangesByArn = new Map(
    network
      .filter(isOther)
      .map(({ LoadBalancerArn, AvailabilityZones = [] }) => [
        LoadBalancerArn,
        AvailabilityZones.flatMap(({ SubnetId = '' }) => cidrs.get(SubnetId) ?? []),
      ]),
  );
  const probes = targetGroups.flatMap(({ LoadBalancerArns = [], HealthCheckPort, Port = 0 }) =>
    LoadBalancerArns.flatMap((arn) => rangesByArn.get(arn) ?? []).map((range) =>
      ruleText(portRule('TCP', probedPort(HealthCheckPort, Port), range)),
    ),
  );
  return {
    loadBalancers: new Set(others.map((other) => other.LoadBalancerName)),
    groupIds: new Set(others.flatMap((other) => other.SecurityGroups ?? [])),
    probes: new Set(probes),
  };
}
