// What both ELB APIs ask of a load balancer's name, and of the EC2 resources that it is given.
import { AwsError, invalid } from '../protocol.js';
import type { Account } from './account.js';
import type { Ec2Facts, SubnetFacts } from './ec2-facts.js';

const LONGEST_PREFIX = 27;
const MIN_FREE_ADDRESSES = 8;
const RESERVED_ADDRESSES = 5;

export function requireName(name: string): void {
  if (/^(?!internal-|-)[a-zA-Z0-9-]{1,32}(?<!-)$/.test(name)) return;
  throw invalid(`The name '${name}' must be 1 to 32 letters, digits and inner hyphens`);
}

/** Checks the subnets that a load balancer is to have. It needs room only in those that are new. */
export function requireSubnets(
  ec2: Ec2Facts,
  ids: readonly string[],
  current: readonly string[],
  invalidConfiguration: (message: string) => AwsError,
): SubnetFacts[] {
  const subnets = [...new Set(ids)].map((id) => {
    const subnet = ec2.subnets.get(id);
    if (!subnet) throw new AwsError('SubnetNotFound', `The subnet ID '${id}' is not valid`);
    if (!current.includes(id)) requireRoom(ec2, subnet);
    return subnet;
  });
  if (new Set([...ids, ...current].map((id) => ec2.subnets.get(id)?.vpcId)).size > 1) {
    throw new AwsError('InvalidSubnet', 'The subnets of a load balancer must be in one VPC');
  }
  if (new Set(subnets.map(({ zone }) => zone)).size < subnets.length) {
    throw invalidConfiguration('ELB cannot be attached to multiple subnets in the same AZ.');
  }
  return subnets;
}

function requireRoom(ec2: Ec2Facts, { id, cidr = '/32', interfaces }: SubnetFacts): void {
  const prefix = Number(cidr.split('/')[1]);
  const instances = [...ec2.instances.values()].filter(
    ({ subnetId, state }) => subnetId === id && state !== 'terminated',
  );
  const free = 2 ** (32 - prefix) - RESERVED_ADDRESSES - instances.length - interfaces;
  if (prefix <= LONGEST_PREFIX && free >= MIN_FREE_ADDRESSES) return;
  const message = `Not enough IP space in ${id}: ELB needs a /${LONGEST_PREFIX} with ${MIN_FREE_ADDRESSES} free addresses`;
  throw new AwsError('InvalidSubnet', message);
}

export function requireGroups(
  { ec2, settings }: Account,
  ids: readonly string[],
  vpcId: string | undefined,
): void {
  const unknown = ids.find((id) => !ec2.groups.has(id) || ec2.groups.get(id)?.vpcId !== vpcId);
  if (unknown !== undefined) {
    throw new AwsError('InvalidSecurityGroup', `The security group '${unknown}' is not valid`);
  }
  if (new Set(ids).size > settings.groupsPerLoadBalancer) {
    const message = `A load balancer has at most ${settings.groupsPerLoadBalancer} security groups`;
    throw new AwsError('InvalidConfigurationRequest', message);
  }
}

export function requireRunning(
  { instances }: Ec2Facts,
  ids: readonly string[],
  vpcId: string | undefined,
  code: string,
): void {
  const unfit = ids.filter(
    (id) => instances.get(id)?.state !== 'running' || instances.get(id)?.vpcId !== vpcId,
  );
  if (unfit.length === 0) return;
  throw new AwsError(code, `These are not running instances of the VPC: '${unfit.join("', '")}'`);
}
