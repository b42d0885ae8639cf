import {
  DeleteLoadBalancerCommand as DeleteClassicCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import {
  DeleteLoadBalancerCommand,
  type LoadBalancer,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Step, Sync } from './sync.js';

export async function findClassic(
  sync: Sync,
  name: string,
): Promise<LoadBalancerDescription | undefined> {
  return named(sync, await sync.read(sync.account.classic), name);
}

export async function findNetwork(sync: Sync, name: string): Promise<LoadBalancer | undefined> {
  return named(sync, await sync.read(sync.account.network), name);
}

function named<T extends { LoadBalancerName?: string }>(
  sync: Sync,
  all: readonly T[],
  name: string,
): T | undefined {
  const found = all.find(({ LoadBalancerName }) => LoadBalancerName === name);
  if (found) sync.sawInList(name);
  return found;
}

export function deleteClassicStep({
  LoadBalancerName = '',
  DNSName,
}: LoadBalancerDescription): Step {
  return {
    action: 'delete',
    resource: 'classic load balancer',
    name: LoadBalancerName,
    before: { hostname: DNSName },
    api: 'elb',
    command: new DeleteClassicCommand({ LoadBalancerName }),
  };
}

export function deleteNetworkStep({
  LoadBalancerName = '',
  LoadBalancerArn,
  DNSName,
}: LoadBalancer): Step {
  return {
    action: 'delete',
    resource: 'network load balancer',
    name: LoadBalancerName,
    before: { hostname: DNSName },
    api: 'elbv2',
    command: new DeleteLoadBalancerCommand({ LoadBalancerArn }),
    doneIf: ['LoadBalancerNotFound'],
  };
}
