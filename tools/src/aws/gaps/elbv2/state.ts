import { randomBytes } from 'node:crypto';
import { ACCOUNT_ID, REGION } from '../../clients.js';
import { AwsError, invalid, type Params, type Xml } from '../../protocol.js';
import type { Phase } from '../../settings.js';
import type { Account } from '../account.js';

export interface Mapping {
  readonly SubnetId: string;
  readonly AllocationId?: string;
  readonly PrivateIPv4Address?: string;
}

export interface Balancer {
  readonly arn: string;
  readonly name: string;
  readonly type: string;
  readonly scheme: string;
  readonly vpcId: string;
  readonly createdTime: string;
  provisioning?: Phase;
  ipAddressType: string;
  mappings: readonly Mapping[];
  groups: readonly string[];
  attributes: Params;
}

export interface Listener {
  readonly arn: string;
  readonly balancerArn: string;
  readonly port: string;
  readonly protocol: string;
  readonly targetGroupArn: string;
  readonly certificate?: string;
  readonly sslPolicy?: string;
  readonly alpnPolicy?: string;
  readonly moreCertificates: readonly string[];
}

export interface HealthCheck {
  readonly protocol: string;
  readonly port: string;
  readonly path?: string;
  readonly matcher?: string;
  readonly interval: string;
  readonly timeout: string;
  readonly healthyThreshold: string;
  readonly unhealthyThreshold: string;
}

export interface Target {
  readonly id: string;
  readonly port: string;
  initial?: Phase;
  draining?: Phase;
}

export interface TargetGroup {
  readonly arn: string;
  readonly name: string;
  readonly protocol: string;
  readonly port: string;
  readonly vpcId: string;
  readonly targetType: string;
  readonly ipAddressType: string;
  check: HealthCheck;
  attributes: Params;
  targets: readonly Target[];
}

/** Plain data, so that it can be copied. The maps are by ARN. */
export interface Elbv2State {
  readonly balancers: Map<string, Balancer>;
  readonly listeners: Map<string, Listener>;
  readonly targetGroups: Map<string, TargetGroup>;
  /** The Elastic IPs that a load balancer has had, by allocation. */
  readonly releasing: Map<string, Phase>;
}

/** Each action changes nothing unless all its checks have passed, and returns its result. */
export type Actions = Readonly<Record<string, (account: Account, params: Params) => Xml>>;

export function emptyElbv2(): Elbv2State {
  return {
    balancers: new Map(),
    listeners: new Map(),
    targetGroups: new Map(),
    releasing: new Map(),
  };
}

export function newArn(resource: string): string {
  const id = randomBytes(8).toString('hex');
  return `arn:aws:elasticloadbalancing:${REGION}:${ACCOUNT_ID}:${resource}/${id}`;
}

function notFound(kind: string, id: string | undefined): never {
  throw new AwsError(`${kind}NotFound`, `${kind} '${id ?? ''}' not found`);
}

export function balancerOf({ elbv2 }: Account, arn = ''): Balancer {
  return elbv2.balancers.get(arn) ?? notFound('LoadBalancer', arn);
}

export function listenerOf({ elbv2 }: Account, arn = ''): Listener {
  return elbv2.listeners.get(arn) ?? notFound('Listener', arn);
}

export function targetGroupOf({ elbv2 }: Account, arn = ''): TargetGroup {
  return elbv2.targetGroups.get(arn) ?? notFound('TargetGroup', arn);
}

export function named<T extends { name: string }>(
  all: ReadonlyMap<string, T>,
  name: string,
  kind: string,
): T {
  return [...all.values()].find((each) => each.name === name) ?? notFound(kind, name);
}

export function listenersOf({ elbv2 }: Account, { arn }: Balancer): Listener[] {
  return [...elbv2.listeners.values()].filter(({ balancerArn }) => balancerArn === arn);
}

export function groupsOf(account: Account, listeners: readonly Listener[]): TargetGroup[] {
  const arns = new Set(listeners.map(({ targetGroupArn }) => targetGroupArn));
  return [...arns].map((arn) => targetGroupOf(account, arn));
}

/** The load balancer that has a listener for the group. */
export function userOf({ elbv2 }: Account, { arn }: TargetGroup): Balancer | undefined {
  const listener = [...elbv2.listeners.values()].find((each) => each.targetGroupArn === arn);
  return listener && elbv2.balancers.get(listener.balancerArn);
}

export function page<T>(
  list: string,
  all: readonly T[],
  { Marker = '0', PageSize = '400' }: Params,
  describe: (item: T) => Xml,
): Xml {
  if (!/^\d+$/.test(Marker)) throw invalid(`The marker '${Marker}' is not valid`);
  const end = Number(Marker) + Number(PageSize);
  return {
    [list]: { member: all.slice(Number(Marker), end).map(describe) },
    NextMarker: end < all.length ? String(end) : undefined,
  };
}

export function invalidConfiguration(message: string): AwsError {
  return new AwsError('InvalidConfigurationRequest', message);
}
