import {
  DeleteLoadBalancerCommand as DeleteClassicCommand,
  type LoadBalancerDescription,
} from '@aws-sdk/client-elastic-load-balancing';
import {
  DeleteLoadBalancerCommand,
  type LoadBalancer,
} from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Described } from './account.js';
import type { Model } from './model/model.js';
import type { Step, Sync } from './sync.js';

export interface Existing {
  readonly classic?: LoadBalancerDescription;
  readonly network?: LoadBalancer;
}

export async function findBoth(sync: Sync, name: string): Promise<Existing> {
  const [classic, network] = await Promise.all([findClassic(sync, name), findNetwork(sync, name)]);
  return { classic, network };
}

/** Looks for the other kind only when the wanted one is missing. */
export async function findExisting(sync: Sync, { kind, name }: Model): Promise<Existing> {
  const wanted =
    kind === 'classic'
      ? { classic: await findClassic(sync, name) }
      : { network: await findNetwork(sync, name) };
  return (wanted.classic ?? wanted.network) ? wanted : findBoth(sync, name);
}

export async function deleteBalancers(sync: Sync, existing: Existing): Promise<void> {
  for (const { found, step } of deletions(existing))
    if ((await sync.apply(step)).performed) sync.account.noteDeleted(found);
}

export function deletionSteps(existing: Existing): Step[] {
  return deletions(existing).map(({ step }) => step);
}

function deletions({ classic, network }: Existing): { found: Described; step: Step }[] {
  return [
    ...(classic ? [{ found: classic, step: deleteClassicStep(classic) }] : []),
    ...(network ? [{ found: network, step: deleteNetworkStep(network) }] : []),
  ];
}

/** For a load balancer that this sync has just made. */
export function noteCreated(sync: Sync, { userTags }: Model, made: Existing): void {
  const { history, isHypothetical, undo } = sync;
  undo.push(...deletionSteps(made));
  if (isHypothetical) return;
  history.dormant.wake();
  history.userTags = userTags;
  history.awaitsSuccessor = false;
}

async function findClassic(sync: Sync, name: string): Promise<LoadBalancerDescription | undefined> {
  return named(sync, await sync.read(sync.account.classic), name);
}

async function findNetwork(sync: Sync, name: string): Promise<LoadBalancer | undefined> {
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
