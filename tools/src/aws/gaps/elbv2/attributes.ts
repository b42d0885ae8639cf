import { invalid, type Params, structures, type Xml } from '../../protocol.js';
import {
  type Actions,
  balancerOf,
  groupsOf,
  invalidConfiguration,
  listenersOf,
  type TargetGroup,
  targetGroupOf,
} from './state.js';
import { requireTargetQuotas } from './targets.js';

type Test = (value: string) => boolean;

/** Each key's default, and the test of its values. */
type Table = Readonly<Record<string, readonly [string, Test]>>;

const oneOf =
  (...words: string[]): Test =>
  (value) =>
    words.includes(value);
const between =
  (min: number, max: number, ...words: string[]): Test =>
  (value) =>
    words.includes(value) || (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max);
const flag = oneOf('true', 'false');

const CROSS_ZONE = 'load_balancing.cross_zone.enabled';
const SECONDARY_IPS = 'secondary_ips.auto_assigned.per_subnet';
const CLIENT_IP = 'preserve_client_ip.enabled';
const ENDS_AFTER_DELAY = 'deregistration_delay.connection_termination.enabled';
const ENDS_IF_UNHEALTHY = 'target_health_state.unhealthy.connection_termination.enabled';
const UNHEALTHY_DRAINING = 'target_health_state.unhealthy.draining_interval_seconds';
const FAILOVER = 'target_group_health.dns_failover.minimum_healthy_targets';
const FAIL_OPEN = 'target_group_health.unhealthy_state_routing.minimum_healthy_targets';

const OF_BALANCERS: Table = {
  'access_logs.s3.enabled': ['false', flag],
  'access_logs.s3.bucket': ['', (value) => /^([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])?$/.test(value)],
  'access_logs.s3.prefix': ['', (value) => !/^\/|\/$|AWSLogs/.test(value)],
  'deletion_protection.enabled': ['false', flag],
  'dns_record.client_routing_policy': [
    'any_availability_zone',
    oneOf(
      'any_availability_zone',
      'availability_zone_affinity',
      'partial_availability_zone_affinity',
    ),
  ],
  'ipv6.deny_all_igw_traffic': ['false', flag],
  'zonal_shift.config.enabled': ['false', flag],
  [CROSS_ZONE]: ['false', flag],
  [SECONDARY_IPS]: ['0', between(0, 7)],
};

const OF_GROUPS: Table = {
  'deregistration_delay.timeout_seconds': ['300', between(0, 3600)],
  'proxy_protocol_v2.enabled': ['false', flag],
  'stickiness.enabled': ['false', flag],
  'stickiness.type': ['source_ip', oneOf('source_ip')],
  [CLIENT_IP]: ['true', flag],
  [CROSS_ZONE]: [
    'use_load_balancer_configuration',
    oneOf('true', 'false', 'use_load_balancer_configuration'),
  ],
  [ENDS_AFTER_DELAY]: ['false', flag],
  [ENDS_IF_UNHEALTHY]: ['true', flag],
  [UNHEALTHY_DRAINING]: ['0', between(0, 360_000)],
  [`${FAILOVER}.count`]: ['1', between(1, 1000, 'off')],
  [`${FAILOVER}.percentage`]: ['off', between(1, 100, 'off')],
  [`${FAIL_OPEN}.count`]: ['1', between(1, 1000)],
  [`${FAIL_OPEN}.percentage`]: ['off', between(1, 100, 'off')],
};

export function initialBalancerAttributes(scheme: string): Params {
  return { ...defaults(OF_BALANCERS), 'ipv6.deny_all_igw_traffic': String(scheme === 'internal') };
}

export function initialGroupAttributes({
  protocol,
  targetType,
}: Pick<TargetGroup, 'protocol' | 'targetType'>): Params {
  const udp = protocol.includes('UDP');
  return {
    ...defaults(OF_GROUPS),
    [CLIENT_IP]: String(udp || targetType !== 'ip'),
    [ENDS_AFTER_DELAY]: String(udp),
    [ENDS_IF_UNHEALTHY]: String(!udp),
  };
}

export const attributeActions: Actions = {
  DescribeLoadBalancerAttributes: (account, { LoadBalancerArn }) =>
    describe(balancerOf(account, LoadBalancerArn).attributes),

  DescribeTargetGroupAttributes: (account, { TargetGroupArn }) =>
    describe(targetGroupOf(account, TargetGroupArn).attributes),

  ModifyLoadBalancerAttributes(account, params) {
    const balancer = balancerOf(account, params.LoadBalancerArn);
    const before = balancer.attributes;
    const attributes = { ...before, ...requested(OF_BALANCERS, params) };
    if (attributes['access_logs.s3.enabled'] === 'true' && !attributes['access_logs.s3.bucket']) {
      throw invalid("The value of 'access_logs.s3.bucket' cannot be empty");
    }
    if (Number(attributes[SECONDARY_IPS]) < Number(before[SECONDARY_IPS])) {
      throw invalid(`The value of '${SECONDARY_IPS}' cannot be decreased`);
    }
    if (attributes[CROSS_ZONE] === 'true' && before[CROSS_ZONE] !== 'true') {
      const groups = groupsOf(account, listenersOf(account, balancer));
      requireTargetQuotas(account, { ...balancer, attributes }, groups);
    }
    balancer.attributes = attributes;
    return describe(attributes);
  },

  ModifyTargetGroupAttributes(account, params) {
    const group = targetGroupOf(account, params.TargetGroupArn);
    const attributes = { ...group.attributes, ...requested(OF_GROUPS, params) };
    const refuse = (key: string): Error =>
      invalid(`'${key}' cannot be '${attributes[key] ?? ''}' for this ${group.protocol} group`);
    if (group.protocol.includes('UDP')) {
      if (attributes[CLIENT_IP] === 'false') throw refuse(CLIENT_IP);
      if (attributes[ENDS_IF_UNHEALTHY] === 'true') throw refuse(ENDS_IF_UNHEALTHY);
    }
    if (attributes[ENDS_IF_UNHEALTHY] === 'true' && Number(attributes[UNHEALTHY_DRAINING]) > 0) {
      throw refuse(UNHEALTHY_DRAINING);
    }
    if (group.protocol === 'TLS' && attributes['stickiness.enabled'] === 'true') {
      throw invalidConfiguration('Stickiness is not supported for TLS target groups');
    }
    group.attributes = attributes;
    return describe(attributes);
  },
};

function defaults(table: Table): Params {
  return Object.fromEntries(Object.entries(table).map(([key, [initial]]) => [key, initial]));
}

function requested(table: Table, params: Params): Params {
  const attributes: Record<string, string> = {};
  for (const { Key = '', Value = '' } of structures(params, 'Attributes.member')) {
    if (!Object.hasOwn(table, Key)) throw invalid(`Attribute key '${Key}' is not recognized`);
    if (Key in attributes) throw invalid(`Attribute key '${Key}' is given more than once`);
    if (!table[Key]?.[1](Value)) throw invalid(`The value '${Value}' is not valid for '${Key}'`);
    attributes[Key] = Value;
  }
  return attributes;
}

function describe(attributes: Params): Xml {
  const member = Object.entries(attributes).map(([Key, Value]) => ({ Key, Value }));
  return { Attributes: { member } };
}
