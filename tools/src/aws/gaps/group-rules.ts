import { AwsError, type Layer, onActions, type Params, structures } from '../protocol.js';
import { type Rule, singleRules } from '../rules.js';
import type { Account } from './account.js';

const PROTOCOL_NAMES: Readonly<Record<string, string>> = { 1: 'icmp', 6: 'tcp', 17: 'udp' };

/** For each kind of source: its list and field in a request, and the look of its values. */
const SOURCES = [
  { list: 'Groups', field: 'GroupId', pattern: /^sg-/ },
  { list: 'PrefixListIds', field: 'PrefixListId', pattern: /^pl-/ },
  { list: 'Ipv6Ranges', field: 'CidrIpv6', pattern: /:/ },
  { list: 'IpRanges', field: 'CidrIp', pattern: /./ },
];

/**
 * EC2 takes a request whole or not at all, and a rule's description is no part of its identity.
 * Moto applies permissions one by one, and tells rules for a group apart by their descriptions.
 */
export function groupRules({ moto, settings }: Account): Layer {
  async function rulesOf(groupId: string): Promise<Map<string, Rule>> {
    const { SecurityGroups: [group] = [] } = await moto.ec2.describeSecurityGroups({
      Filters: [{ Name: 'group-id', Values: [groupId] }],
    });
    if (!group) {
      throw new AwsError('InvalidGroup.NotFound', `The security group '${groupId}' does not exist`);
    }
    return new Map(singleRules(group.IpPermissions).map((rule) => [identity(rule), rule]));
  }

  return onActions('ec2', {
    async AuthorizeSecurityGroupIngress(request, next) {
      const wanted = requestedRules(request.params);
      const existing = await rulesOf(request.params.GroupId ?? '');
      if (new Set(wanted.map(identity)).size < wanted.length) {
        const message = 'The same permission must not appear multiple times';
        throw new AwsError('InvalidParameterValue', message);
      }
      const duplicate = wanted.map(identity).find((rule) => existing.has(rule));
      if (duplicate) {
        const message = `the specified rule "${duplicate}" already exists`;
        throw new AwsError('InvalidPermission.Duplicate', message);
      }
      if (existing.size + wanted.length > settings.rulesPerGroup) {
        const message = 'The maximum number of rules per security group has been reached.';
        throw new AwsError('RulesPerSecurityGroupLimitExceeded', message);
      }
      return next({ ...request, params: withRules(request.params, wanted) });
    },

    async RevokeSecurityGroupIngress(request, next) {
      if (request.params['SecurityGroupRuleId.1']) return next(request);
      const existing = await rulesOf(request.params.GroupId ?? '');
      const stored = requestedRules(request.params).map((rule) => {
        const match = existing.get(identity(rule));
        if (match) return match;
        const message = 'The specified rule does not exist in this security group.';
        throw new AwsError('InvalidPermission.NotFound', message);
      });
      return next({ ...request, params: withRules(request.params, stored) });
    },
  });
}

function identity({ source, protocol, fromPort, toPort }: Rule): string {
  const ports = protocol === '-1' ? '' : `, from port: ${fromPort ?? ''}, to port: ${toPort ?? ''}`;
  return `peer: ${source}, ${protocol}${ports}`;
}

function requestedRules(params: Params): Rule[] {
  const rules = structures(params, 'IpPermissions').flatMap((permission) => {
    const protocol = parseProtocol(permission.IpProtocol ?? '');
    const [fromPort, toPort] = [Number(permission.FromPort ?? -1), Number(permission.ToPort ?? -1)];
    return SOURCES.flatMap(({ list, field }) =>
      structures(permission, list).map((entry) => ({
        protocol,
        fromPort,
        toPort,
        source: entry[field] ?? '',
        description: entry.Description,
      })),
    );
  });
  if (rules.length === 0) throw new AwsError('MissingParameter', 'IpPermissions names no source');
  return rules;
}

function parseProtocol(text: string): string {
  if (/^(tcp|udp|icmp|icmpv6|-1|\d+)$/i.test(text)) {
    return PROTOCOL_NAMES[text] ?? text.toLowerCase();
  }
  const message = `Invalid value '${text}' for IP protocol. Unknown protocol.`;
  throw new AwsError('InvalidParameterValue', message);
}

function withRules(params: Params, rules: readonly Rule[]): Params {
  const entries = Object.entries(params).filter(([key]) => !key.startsWith('IpPermissions.'));
  for (const [index, rule] of rules.entries()) {
    const set = (field: string, value: string | number | undefined): void => {
      if (value !== undefined) entries.push([`IpPermissions.${index + 1}.${field}`, String(value)]);
    };
    const kind = SOURCES.find(({ pattern }) => pattern.test(rule.source));
    if (!kind) throw new AwsError('MissingParameter', 'A source needs a range or an ID');
    set('IpProtocol', rule.protocol);
    set('FromPort', rule.fromPort);
    set('ToPort', rule.toPort);
    set(`${kind.list}.1.${kind.field}`, rule.source);
    set(`${kind.list}.1.Description`, rule.description);
  }
  return Object.fromEntries(entries);
}
