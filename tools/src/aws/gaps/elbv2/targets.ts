import { AwsError, invalid, type Params, structures, type Xml } from '../../protocol.js';
import { begin } from '../../settings.js';
import type { Account } from '../account.js';
import { requireRunning } from '../placement.js';
import {
  type Actions,
  type Balancer,
  groupsOf,
  listenersOf,
  type Target,
  type TargetGroup,
  targetGroupOf,
  userOf,
} from './state.js';

export const targetActions: Actions = {
  RegisterTargets(account, params) {
    const { ec2, settings } = account;
    const group = targetGroupOf(account, params.TargetGroupArn);
    const wanted = atLeastOne(requested(group, params));
    if (group.targetType === 'instance') {
      const ids = [...wanted.values()].map(({ id }) => id);
      requireRunning(ec2, ids, group.vpcId, 'InvalidTarget');
    }
    const all = byKey(group.targets);
    for (const [key, target] of wanted) {
      const isServing = all.has(key) && !all.get(key)?.draining;
      if (!isServing) all.set(key, { ...target, initial: begin(settings.targetInitialMs) });
    }
    const after = { ...group, targets: [...all.values()] };
    if (registered(after).length > settings.targetsPerGroup) throw tooMany('a target group');
    const user = userOf(account, group);
    if (user) {
      const others = groupsOf(account, listenersOf(account, user)).filter((each) => each !== group);
      requireTargetQuotas(account, user, [...others, after]);
    }
    group.targets = after.targets;
    return {};
  },

  DeregisterTargets(account, params) {
    const group = targetGroupOf(account, params.TargetGroupArn);
    const delayMs = 1000 * Number(group.attributes['deregistration_delay.timeout_seconds']);
    const ms = userOf(account, group) ? Math.min(delayMs, account.settings.targetDrainingMs) : 0;
    const all = byKey(group.targets);
    for (const key of atLeastOne(requested(group, params)).keys()) {
      const target = all.get(key);
      if (target) target.draining ??= begin(ms);
    }
    return {};
  },

  DescribeTargetHealth(account, params) {
    const group = targetGroupOf(account, params.TargetGroupArn);
    const [all, asked] = [byKey(group.targets), requested(group, params)];
    const user = userOf(account, group);
    const member = [...(asked.size > 0 ? asked : all)].map(([key, { id, port }]) => ({
      Target: { Id: id, Port: port },
      HealthCheckPort: checkPort(group, port),
      TargetHealth: healthOf(account, group, user, all.get(key)),
    }));
    return { TargetHealthDescriptions: { member } };
  },
};

/** A target counts once for each group that has it. */
export function requireTargetQuotas(
  { ec2, settings }: Account,
  balancer: Balancer,
  groups: readonly TargetGroup[],
): void {
  const targets = groups.flatMap(registered);
  if (targets.length > settings.targetsPerNlb) throw tooMany('a load balancer');
  const crossZone = balancer.attributes['load_balancing.cross_zone.enabled'] === 'true';
  const counts = new Map<string | undefined, number>();
  for (const { id } of targets) {
    const zone = crossZone ? undefined : ec2.instances.get(id)?.zone;
    counts.set(zone, (counts.get(zone) ?? 0) + 1);
  }
  if (Math.max(...counts.values()) > settings.targetsPerZone) throw tooMany('a zone');
}

function healthOf(
  { ec2, settings }: Account,
  group: TargetGroup,
  user: Balancer | undefined,
  target: Target | undefined,
): Xml {
  if (!target) return { State: 'unused', Reason: 'Target.NotRegistered' };
  if (target.draining) return { State: 'draining', Reason: 'Target.DeregistrationInProgress' };
  const instance = ec2.instances.get(target.id);
  const zones = user?.mappings.map(({ SubnetId }) => ec2.subnets.get(SubnetId)?.zone);
  if (!zones || (instance && !zones.includes(instance.zone))) {
    return { State: 'unused', Reason: 'Target.NotInUse' };
  }
  if (instance && instance.state !== 'running') {
    return { State: 'unused', Reason: 'Target.InvalidState' };
  }
  if (target.initial || user?.provisioning) {
    return { State: 'initial', Reason: 'Elb.InitialHealthChecking' };
  }
  const fails = settings.failsHealthCheck({
    targetGroup: group.name,
    id: target.id,
    port: Number(target.port),
    checkProtocol: group.check.protocol,
    checkPort: Number(checkPort(group, target.port)),
    checkPath: group.check.path,
  });
  return fails ? { State: 'unhealthy', Reason: 'Target.FailedHealthChecks' } : { State: 'healthy' };
}

function checkPort({ check }: TargetGroup, trafficPort: string): string {
  return check.port === 'traffic-port' ? trafficPort : check.port;
}

function registered({ targets }: TargetGroup): Target[] {
  return targets.filter(({ draining }) => !draining);
}

function byKey(targets: readonly Target[]): Map<string, Target> {
  return new Map(targets.map((target) => [`${target.id} ${target.port}`, target]));
}

function requested(group: TargetGroup, params: Params): Map<string, Target> {
  const targets = structures(params, 'Targets.member');
  return byKey(targets.map(({ Id = '', Port = group.port }) => ({ id: Id, port: Port })));
}

function atLeastOne(targets: Map<string, Target>): Map<string, Target> {
  if (targets.size === 0) throw invalid('Targets must be specified');
  return targets;
}

function tooMany(where: string): AwsError {
  return new AwsError('TooManyTargets', `The quota of targets for ${where} has been reached`);
}
