import type { IpPermission } from '@aws-sdk/client-ec2';

/** One source of one permission: the unit that EC2 counts, compares and revokes. */
export interface Rule {
  readonly protocol: string;
  readonly fromPort?: number;
  readonly toPort?: number;
  /** An IPv4 or IPv6 range, a security group or a prefix list. */
  readonly source: string;
  readonly description?: string;
}

export function singleRules(permissions: readonly IpPermission[] = []): Rule[] {
  return permissions.flatMap(({ IpProtocol = '', FromPort, ToPort, ...sources }) =>
    [
      ...(sources.IpRanges ?? []).map((range) => [range.CidrIp, range.Description]),
      ...(sources.Ipv6Ranges ?? []).map((range) => [range.CidrIpv6, range.Description]),
      ...(sources.UserIdGroupPairs ?? []).map((pair) => [pair.GroupId, pair.Description]),
      ...(sources.PrefixListIds ?? []).map((list) => [list.PrefixListId, list.Description]),
    ].map(([source = '', description]) => ({
      protocol: IpProtocol,
      fromPort: FromPort,
      toPort: ToPort,
      source,
      description,
    })),
  );
}
