import type { IpPermission, SecurityGroup } from '@aws-sdk/client-ec2';
import { fromAwsTags, type Tags } from '../../tags.js';
import { ANY_IPV4, isIpv6Range } from '../model/source-ranges.js';

/** One source of one permission: the unit that EC2 counts, however it groups them in a reply. */
export interface Rule {
  readonly protocol: string;
  readonly fromPort?: number;
  readonly toPort?: number;
  /** An address range, a security group or a prefix list. */
  readonly source: string;
  readonly description?: string;
}

export interface Group {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly tags: Tags;
  /** With those that we have just added, whether or not AWS shows them yet. */
  readonly rules: readonly Rule[];
  /** Given while AWS may lag behind our own writes: the rules that are surely there. */
  readonly certainRules?: readonly Rule[];
}

export interface RuleChange {
  readonly group: Group;
  readonly add: readonly Rule[];
  readonly revoke: readonly Rule[];
}

const ALL = '-1';
const PROTOCOL_NAMES: Readonly<Record<string, string>> = {
  1: 'icmp',
  6: 'tcp',
  17: 'udp',
  58: 'icmpv6',
};

export function allTrafficFrom(source: string): Rule {
  return { protocol: ALL, source };
}

export function isAllTraffic(rule: Rule): boolean {
  return rule.protocol === ALL;
}

export function admitsAllFrom({ rules }: Group, source: string): boolean {
  return rules.some((rule) => isAllTraffic(rule) && rule.source === source);
}

export function portRule(
  protocol: string,
  port: number,
  source: string,
  description?: string,
): Rule {
  return { protocol: protocol.toLowerCase(), fromPort: port, toPort: port, source, description };
}

/** Admits the ICMP message that path MTU discovery depends on. */
export function mtuRule(source: string, description?: string): Rule {
  return isIpv6Range(source)
    ? { protocol: 'icmpv6', fromPort: 2, toPort: 0, source, description }
    : { protocol: 'icmp', fromPort: 3, toPort: 4, source, description };
}

/** Readable, and also the rule's identity, of which the description is no part. */
export function ruleText({ protocol, fromPort, toPort, source }: Rule): string {
  if (protocol === ALL) return `all traffic from ${source}`;
  const separator = protocol.startsWith('icmp') ? '/' : '-';
  const ports = [...new Set([fromPort, toPort])].join(separator);
  return `${protocol} ${ports} from ${source}`;
}

/** The rules that `others` lacks, once each. */
export function without(rules: readonly Rule[], others: readonly Rule[]): Rule[] {
  const seen = new Set(others.map(ruleText));
  return rules.filter((rule) => !seen.has(ruleText(rule)) && seen.add(ruleText(rule)));
}

/** Those of the rules that the group may lack. */
export function missingFrom(group: Group, wanted: readonly Rule[]): Rule[] {
  return without(wanted, group.certainRules ?? group.rules);
}

/** Whether the rule covers the other's port, whatever their sources. */
export function reaches({ protocol, fromPort = 0, toPort = 0 }: Rule, other: Rule): boolean {
  const { fromPort: port = 0 } = other;
  return protocol === ALL || (protocol === other.protocol && fromPort <= port && port <= toPort);
}

/** Whether no rule admits this one's source, or everyone. For all traffic, any port will do. */
export function isShutOut(wanted: Rule, { rules }: Group): boolean {
  const admitting = rules.filter(({ source }) => [wanted.source, ANY_IPV4].includes(source));
  const isAdmitted = admitting.some((rule) => isAllTraffic(wanted) || reaches(rule, wanted));
  return !isAdmitted && wanted.protocol !== 'icmp';
}

/** Each IP family has its own quota, and a prefix list takes the room of as many rules as it may hold. */
export function makesRoom(revoke: readonly Rule[], add: readonly Rule[]): boolean {
  const count = (rules: readonly Rule[], ipv6: boolean): number =>
    // Stryker disable next-line EqualityOperator: both families are counted either way
    rules.filter(({ source }) => isIpv6Range(source) === ipv6).length;
  return (
    !add.some(({ source }) => source.startsWith('pl-')) &&
    [false, true].every((ipv6) => count(revoke, ipv6) >= count(add, ipv6))
  );
}

export function afterChange({ group, add, revoke }: RuleChange): Group {
  const edit = (rules: readonly Rule[]): Rule[] => [...without(rules, [...revoke, ...add]), ...add];
  const certainRules = group.certainRules && edit(group.certainRules);
  return { ...group, rules: edit(group.rules), certainRules };
}

export function toGroup(found: SecurityGroup): Group {
  return {
    id: found.GroupId ?? '',
    name: found.GroupName ?? '',
    description: found.Description ?? '',
    tags: fromAwsTags(found.Tags),
    rules: found.IpPermissions?.flatMap(toRules) ?? [],
  };
}

function toRules({ IpProtocol = ALL, FromPort, ToPort, ...from }: IpPermission): Rule[] {
  const ports = IpProtocol === ALL ? {} : { fromPort: FromPort, toPort: ToPort };
  return [
    ...(from.IpRanges ?? []).map((range) => [range.CidrIp, range.Description]),
    ...(from.Ipv6Ranges ?? []).map((range) => [range.CidrIpv6, range.Description]),
    ...(from.UserIdGroupPairs ?? []).map((pair) => [pair.GroupId, pair.Description]),
    ...(from.PrefixListIds ?? []).map((list) => [list.PrefixListId, list.Description]),
  ].map(([source = '', description]) => ({
    protocol: PROTOCOL_NAMES[IpProtocol] ?? IpProtocol,
    ...ports,
    source,
    description: description === '' ? undefined : description,
  }));
}

export function toPermission({ source, description: Description, ...rule }: Rule): IpPermission {
  const ports = { IpProtocol: rule.protocol, FromPort: rule.fromPort, ToPort: rule.toPort };
  if (source.startsWith('sg-')) {
    return { ...ports, UserIdGroupPairs: [{ GroupId: source, Description }] };
  }
  if (source.startsWith('pl-')) {
    return { ...ports, PrefixListIds: [{ PrefixListId: source, Description }] };
  }
  return isIpv6Range(source)
    ? { ...ports, Ipv6Ranges: [{ CidrIpv6: source, Description }] }
    : { ...ports, IpRanges: [{ CidrIp: source, Description }] };
}
