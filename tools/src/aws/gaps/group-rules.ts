import { isIP } from 'node:net';
import { ACCOUNT_ID } from '../clients.js';
import {
  AwsError,
  editReply,
  type Layer,
  onActions,
  type Params,
  strings,
  structures,
  type Xml,
  xmlReply,
} from '../protocol.js';
import type { Rule } from '../rules.js';
import type { Account } from './account.js';
import type { GroupFacts } from './ec2-facts.js';

const PROTOCOL_NAMES: Readonly<Record<string, string>> = {
  1: 'icmp',
  6: 'tcp',
  17: 'udp',
  58: 'icmpv6',
};
const DESCRIPTION = /^[\w .\-:/()#,@[\]+=&;{}!$*]{0,255}$/;

/** For each kind of source: its list and field in a request, and the look of its values. */
const SOURCES = [
  { list: 'Groups', field: 'GroupId', fits: (value: string) => value.startsWith('sg-') },
  {
    list: 'PrefixListIds',
    field: 'PrefixListId',
    fits: (value: string) => value.startsWith('pl-'),
  },
  { list: 'Ipv6Ranges', field: 'CidrIpv6', fits: (value: string) => familyOf(value) === 6 },
  { list: 'IpRanges', field: 'CidrIp', fits: (value: string) => familyOf(value) === 4 },
];

/**
 * Keeps the inbound rules in moto's place. EC2 takes a request whole or not at all, counts each
 * IP family by itself, and leaves a rule's description out of its identity. Moto does none of it.
 */
export function groupRules({ moto, ec2, settings }: Account): Layer {
  async function findGroup(id = ''): Promise<GroupFacts> {
    const known = ec2.groups.get(id);
    if (known) return known;
    // A VPC's default group is made by no call.
    const { SecurityGroups: [found] = [] } = await moto.ec2.describeSecurityGroups({
      Filters: [{ Name: 'group-id', Values: [id] }],
    });
    if (!found) {
      throw new AwsError('InvalidGroup.NotFound', `The security group '${id}' does not exist`);
    }
    const group = { vpcId: found.VpcId, rules: [] };
    ec2.groups.set(id, group);
    return group;
  }

  /** A group counts in both families, and a prefix list as the most entries that it may have. */
  function weight({ source }: Rule, family: number): number {
    const list = ec2.prefixLists.get(source);
    if (list) return list.ipv6 === (family === 6) ? list.maxEntries : 0;
    return Number(source.startsWith('sg-') || familyOf(source) === family);
  }

  return onActions('ec2', {
    async AuthorizeSecurityGroupIngress({ action, params }) {
      const wanted = requestedRules(params);
      const group = await findGroup(params.GroupId);
      for (const { source } of wanted) {
        if (source.startsWith('sg-')) await findGroup(source);
        if (source.startsWith('pl-') && !ec2.prefixLists.has(source)) {
          const message = `The prefix list ID '${source}' does not exist`;
          throw new AwsError('InvalidPrefixListID.NotFound', message);
        }
      }
      if (new Set(wanted.map(identity)).size < wanted.length) {
        throw invalidValue('The same permission must not appear multiple times');
      }
      const existing = new Set(group.rules.map(identity));
      const duplicate = wanted.map(identity).find((rule) => existing.has(rule));
      if (duplicate) {
        const message = `the specified rule "${duplicate}" already exists`;
        throw new AwsError('InvalidPermission.Duplicate', message);
      }
      const rules = [...group.rules, ...wanted];
      const counts = [4, 6].map((family) =>
        rules.reduce((sum, rule) => sum + weight(rule, family), 0),
      );
      if (Math.max(...counts) > settings.rulesPerGroup) {
        const message = 'The maximum number of rules per security group has been reached.';
        throw new AwsError('RulesPerSecurityGroupLimitExceeded', message);
      }
      group.rules = rules;
      return xmlReply({ [`${action}Response`]: { return: 'true' } });
    },

    async RevokeSecurityGroupIngress({ action, params }) {
      const group = await findGroup(params.GroupId);
      const revoked = requestedRules(params).map(identity);
      const existing = new Set(group.rules.map(identity));
      if (!revoked.every((rule) => existing.has(rule))) {
        const message = 'The specified rule does not exist in this security group.';
        throw new AwsError('InvalidPermission.NotFound', message);
      }
      group.rules = group.rules.filter((rule) => !revoked.includes(identity(rule)));
      return xmlReply({ [`${action}Response`]: { return: 'true' } });
    },

    async DescribeSecurityGroups(request, next) {
      const { cited, params } = takeCitedFilter(request.params);
      return editReply(await next({ ...request, params }), 'groupId', (group, id) => {
        const rules = ec2.groups.get(id)?.rules ?? [];
        group.ipPermissions = { item: toPermissions(rules) };
        return !cited || rules.some(({ source }) => cited.includes(source));
      });
    },
  });
}

/** Takes out the filter that moto, having no rules, would answer with nothing. */
function takeCitedFilter(all: Params): { cited?: string[]; params: Params } {
  const filters = structures(all, 'Filter');
  const byRule = filters.find(({ Name }) => Name === 'ip-permission.group-id');
  const others = filters.filter((filter) => filter !== byRule);
  if (others.some(({ Name }) => Name?.startsWith('ip-permission.'))) {
    throw new Error('the proxy filters by no part of a rule but its group');
  }
  const params = Object.fromEntries([
    ...Object.entries(all).filter(([key]) => !key.startsWith('Filter.')),
    ...others.flatMap((filter, index) =>
      Object.entries(filter).map(([key, value]) => [`Filter.${index + 1}.${key}`, value] as const),
    ),
  ]);
  return { cited: byRule && strings(byRule, 'Value'), params };
}

function portsOf({ protocol, fromPort, toPort }: Rule): string {
  return `${protocol}, from port: ${fromPort ?? ''}, to port: ${toPort ?? ''}`;
}

function identity(rule: Rule): string {
  return `peer: ${rule.source}, ${portsOf(rule)}`;
}

/** 4 or 6, or 0 for what is no address range. */
function familyOf(range: string): number {
  const [, address = '', prefix] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const family = isIP(address);
  return Number(prefix) <= (family === 4 ? 32 : 128) ? family : 0;
}

function requestedRules(params: Params): Rule[] {
  const rules = structures(params, 'IpPermissions').flatMap((permission) => {
    const ports = parsePorts(permission);
    return SOURCES.flatMap(({ list, field, fits }) =>
      structures(permission, list).map(({ [field]: source = '', Description: description }) => {
        if (!fits(source)) throw invalidValue(`Invalid value '${source}' for ${field}`);
        if (!DESCRIPTION.test(description ?? '')) throw invalidValue('Invalid rule description');
        return { ...ports, source, description };
      }),
    );
  });
  if (rules.length === 0) throw new AwsError('MissingParameter', 'IpPermissions names no source');
  return rules;
}

function parsePorts({ IpProtocol = '', FromPort, ToPort }: Params): Omit<Rule, 'source'> {
  if (!/^(tcp|udp|icmp|icmpv6|-1|\d+)$/i.test(IpProtocol)) {
    throw invalidValue(`Invalid value '${IpProtocol}' for IP protocol. Unknown protocol.`);
  }
  const protocol = PROTOCOL_NAMES[IpProtocol] ?? IpProtocol.toLowerCase();
  if (protocol === '-1') return { protocol };
  const [fromPort, toPort] = [Number(FromPort ?? -1), Number(ToPort ?? -1)];
  if (/tcp|udp/.test(protocol) && !(fromPort >= 0 && fromPort <= toPort && toPort <= 65535)) {
    throw invalidValue(`Invalid TCP/UDP port range (${fromPort}:${toPort})`);
  }
  return { protocol, fromPort, toPort };
}

/** The sources of one protocol and range of ports make one permission. */
function toPermissions(rules: readonly Rule[]): Xml[] {
  return [...new Map(rules.map((rule) => [portsOf(rule), rule]))].map(([ports, first]) => {
    const sources = (field: string, pattern: RegExp, extra: Xml = {}): Xml => ({
      item: rules
        .filter((rule) => portsOf(rule) === ports && pattern.test(rule.source))
        .map(({ source, description }) => ({ [field]: source, description, ...extra })),
    });
    return {
      ipProtocol: first.protocol,
      fromPort: first.fromPort?.toString(),
      toPort: first.toPort?.toString(),
      groups: sources('groupId', /^sg-/, { userId: ACCOUNT_ID }),
      prefixListIds: sources('prefixListId', /^pl-/),
      ipv6Ranges: sources('cidrIpv6', /:/),
      ipRanges: sources('cidrIp', /^[\d./]+$/),
    };
  });
}

function invalidValue(message: string): AwsError {
  return new AwsError('InvalidParameterValue', message);
}
