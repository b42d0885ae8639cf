import { isDeepStrictEqual } from 'node:util';
import { AwsError, invalid, type Params, strings, type Xml } from '../../protocol.js';
import type { Account } from '../account.js';
import { noteCreated, tagsIn } from '../tags.js';
import { initialGroupAttributes } from './attributes.js';
import {
  type Actions,
  balancerOf,
  groupsOf,
  type HealthCheck,
  listenersOf,
  named,
  newArn,
  page,
  type TargetGroup,
  targetGroupOf,
  userOf,
} from './state.js';

export const targetGroupActions: Actions = {
  CreateTargetGroup(account, params) {
    const { targetGroups } = account.elbv2;
    const { Name: name = '', Protocol: protocol, Port: port, VpcId: vpcId } = params;
    if (!/^(?!-)[a-zA-Z0-9-]{1,32}(?<!-)$/.test(name)) {
      throw invalid(`The name '${name}' must be 1 to 32 letters, digits and inner hyphens`);
    }
    if (!protocol || !port || !vpcId) throw invalid('A protocol, a port and a VPC are required');
    const wanted = {
      name,
      protocol,
      port,
      vpcId,
      targetType: params.TargetType ?? 'instance',
      ipAddressType: params.IpAddressType ?? 'ipv4',
      check: healthCheck(params, { protocol: protocol.startsWith('HTTP') ? 'HTTP' : 'TCP' }),
    };
    let group = [...targetGroups.values()].find((each) => each.name === name);
    if (group && !isDeepStrictEqual(group, { ...group, ...wanted })) {
      const message = `A target group named '${name}' exists, with other settings`;
      throw new AwsError('DuplicateTargetGroupName', message);
    }
    if (!group) {
      if (targetGroups.size >= account.settings.targetGroups) {
        throw new AwsError('TooManyTargetGroups', 'The quota of target groups has been reached');
      }
      const attributes = initialGroupAttributes(wanted);
      group = { ...wanted, arn: newArn(`targetgroup/${name}`), attributes, targets: [] };
      targetGroups.set(group.arn, group);
      noteCreated(account.tags, group.arn, tagsIn(params, 'Tags.member'));
    }
    return { TargetGroups: { member: [describe(account, group)] } };
  },

  ModifyTargetGroup(account, params) {
    const group = targetGroupOf(account, params.TargetGroupArn);
    group.check = healthCheck(params, group.check);
    return { TargetGroups: { member: [describe(account, group)] } };
  },

  DeleteTargetGroup(account, { TargetGroupArn: arn = '' }) {
    const group = account.elbv2.targetGroups.get(arn);
    if (group && userOf(account, group)) {
      const message = `Target group '${arn}' is currently in use by a listener or a rule`;
      throw new AwsError('ResourceInUse', message);
    }
    account.elbv2.targetGroups.delete(arn);
    account.tags.delete(arn);
    return {};
  },

  DescribeTargetGroups: (account, params) =>
    page('TargetGroups', chosen(account, params), params, (group) => describe(account, group)),
};

function chosen(account: Account, params: Params): TargetGroup[] {
  const { targetGroups } = account.elbv2;
  if (params.LoadBalancerArn) {
    return groupsOf(account, listenersOf(account, balancerOf(account, params.LoadBalancerArn)));
  }
  const groups = [
    ...strings(params, 'TargetGroupArns.member').map((arn) => targetGroupOf(account, arn)),
    ...strings(params, 'Names.member').map((name) => named(targetGroups, name, 'TargetGroup')),
  ];
  return groups.length > 0 ? groups : [...targetGroups.values()];
}

/** The request laid over the current values, and those over AWS's defaults. */
function healthCheck(params: Params, current: Partial<HealthCheck>): HealthCheck {
  const protocol = params.HealthCheckProtocol ?? current.protocol ?? '';
  const { HealthCheckPath: path, 'Matcher.HttpCode': matcher } = params;
  const check = {
    protocol,
    port: params.HealthCheckPort ?? current.port ?? 'traffic-port',
    interval: params.HealthCheckIntervalSeconds ?? current.interval ?? '30',
    timeout:
      params.HealthCheckTimeoutSeconds ?? current.timeout ?? (protocol === 'HTTP' ? '6' : '10'),
    healthyThreshold: params.HealthyThresholdCount ?? current.healthyThreshold ?? '5',
    unhealthyThreshold: params.UnhealthyThresholdCount ?? current.unhealthyThreshold ?? '2',
  };
  if (!['TCP', 'HTTP', 'HTTPS'].includes(protocol)) {
    throw invalid(`The protocol ${protocol} is not supported for health checks`);
  }
  if (params.HealthCheckEnabled === 'false') throw invalid('Health checks cannot be disabled');
  if (check.port !== 'traffic-port' && !isBetween(check.port, 1, 65535)) {
    throw invalid(`Health check port '${check.port}' must be a port or 'traffic-port'`);
  }
  if (Number(check.timeout) > Number(check.interval)) {
    throw invalid(
      `Health check timeout '${check.timeout}' must be smaller than or equal to the interval '${check.interval}'`,
    );
  }
  if (protocol === 'TCP') {
    if (path === undefined && matcher === undefined) return check;
    throw invalid('Paths and matchers are not supported for TCP health checks');
  }
  if (path !== undefined && !/^\/[!-~]*$/.test(path)) {
    throw invalid(`Health check path '${path}' must begin with '/' and have no spaces`);
  }
  if (matcher !== undefined && !matcher.split(',').every(isCodeRange)) {
    throw invalid(`Health check matcher HTTP code '${matcher}' must be within '200-599'`);
  }
  return {
    ...check,
    path: path ?? current.path ?? '/',
    matcher: matcher ?? current.matcher ?? '200-399',
  };
}

function isCodeRange(text: string): boolean {
  const [from = '', to = from, ...more] = text.split('-');
  return more.length === 0 && isBetween(from, 200, 599) && isBetween(to, Number(from), 599);
}

function isBetween(text: string, min: number, max: number): boolean {
  return /^\d+$/.test(text) && Number(text) >= min && Number(text) <= max;
}

function describe(account: Account, group: TargetGroup): Xml {
  const { check } = group;
  const user = userOf(account, group);
  return {
    TargetGroupArn: group.arn,
    TargetGroupName: group.name,
    Protocol: group.protocol,
    Port: group.port,
    VpcId: group.vpcId,
    TargetType: group.targetType,
    IpAddressType: group.ipAddressType,
    HealthCheckEnabled: 'true',
    HealthCheckProtocol: check.protocol,
    HealthCheckPort: check.port,
    HealthCheckPath: check.path,
    Matcher: check.matcher && { HttpCode: check.matcher },
    HealthCheckIntervalSeconds: check.interval,
    HealthCheckTimeoutSeconds: check.timeout,
    HealthyThresholdCount: check.healthyThreshold,
    UnhealthyThresholdCount: check.unhealthyThreshold,
    LoadBalancerArns: { member: user ? [user.arn] : [] },
  };
}
