import type { LoadBalancerDescription } from '@aws-sdk/client-elastic-load-balancing';
import { zoneWarnings } from '../backend-warnings.js';
import { backendIds, type Roster } from '../backends.js';
import type { Converged, Goal } from '../goal.js';
import { type Front, tidyFront } from '../groups/front.js';
import { syncMembers } from '../members.js';
import type { ClassicModel } from '../model/classic.js';
import { observeBackends } from '../observe-backends.js';
import { chooseSubnets } from '../placement.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { syncUserTags } from '../user-tags.js';
import { createBalancer, syncAttributes } from './balancer.js';
import { diffHealthCheck, diffProxyProtocol, diffTlsPolicy, instancesStep } from './diff.js';
import { prepareGroups, syncGroups } from './groups.js';
import { Listeners } from './listeners.js';
import { syncSubnets } from './subnets.js';

/** What the parts work from. One that lacks what it needs is left out. */
interface Facts {
  readonly actual: LoadBalancerDescription;
  readonly backends?: Roster;
  readonly front?: Front;
  /** Given for a new load balancer, which is in them already. */
  readonly subnets?: readonly Subnet[];
}

/** Each part fails alone. Only a load balancer that cannot be made at all stops them. */
export async function convergeClassic(
  sync: Sync,
  goal: Goal<ClassicModel>,
  existing: LoadBalancerDescription | undefined,
): Promise<Converged> {
  const { model } = goal;
  const facts = existing ? await observe(sync, goal, existing) : await create(sync, goal);
  if (!facts) return {};
  const { actual, backends, front } = facts;

  const attached =
    front && backends && (await sync.part(() => syncGroups(sync, model, actual, front, backends)));
  const isOpen = front?.isOpen === true && front.wanted.every((id) => attached?.includes(id));
  const listeners = new Listeners(sync, model, actual.ListenerDescriptions ?? []);
  if (!goal.backendsOnly) {
    await listeners.converge(isOpen);
    const now = { ...actual, ListenerDescriptions: listeners.descriptions };
    for (const steps of [
      diffTlsPolicy(model, now),
      diffProxyProtocol(model, now),
      diffHealthCheck(model, actual.HealthCheck),
    ])
      await sync.part(() => sync.applyAll(steps));
  }
  if (backends) await followNodes(sync, model, { ...facts, backends });
  if (goal.backendsOnly) return { hostname: actual.DNSName };

  await sync.part(() => syncAttributes(sync, model, !existing));
  const self = { resource: 'load balancer', name: model.name, id: model.name };
  if (existing) await sync.part(() => syncUserTags(sync, model, self, [], front?.ownGroup));
  const ports = listeners.current.map((listener) => listener.LoadBalancerPort);
  if (front) await sync.part(() => tidyFront(sync, model, front, { ports, attached }));
  return { hostname: actual.DNSName };
}

async function observe(
  sync: Sync,
  goal: Goal<ClassicModel>,
  actual: LoadBalancerDescription,
): Promise<Facts> {
  const backends = await sync.part(() => observeBackends(sync, goal, new Set(instancesOf(actual))));
  return { actual, backends, front: await sync.part(() => prepareGroups(sync, goal, actual)) };
}

async function create(sync: Sync, goal: Goal<ClassicModel>): Promise<Facts | undefined> {
  const backends = await observeBackends(sync, goal, new Set());
  const subnets = await chooseSubnets(sync, goal.model, backends.members);
  const front = await prepareGroups(sync, goal, undefined);
  if (!front.isOpen) return undefined;
  const subnetIds = subnets.map(({ id }) => id);
  const actual = await createBalancer(sync, goal.model, subnetIds, [...front.wanted]);
  return { actual, backends, front, subnets };
}

async function followNodes(
  sync: Sync,
  model: ClassicModel,
  { actual, backends, subnets: chosen }: Facts & { readonly backends: Roster },
): Promise<void> {
  const pool = {
    id: actual.DNSName ?? '',
    members: instancesOf(actual),
    mostInRequest: Number.MAX_SAFE_INTEGER,
    step: instancesStep.bind(undefined, model.name),
  };
  await sync.part(() => syncMembers(sync, pool, backendIds(backends), backends));
  const subnets =
    chosen ?? (await sync.part(() => syncSubnets(sync, model, actual, backends.members)));
  const zones = subnets?.map(({ zone }) => zone);
  for (const warning of zones ? zoneWarnings(backends.members, zones) : []) sync.call.warn(warning);
}

function instancesOf({ Instances = [] }: LoadBalancerDescription): string[] {
  return Instances.flatMap((found) => found.InstanceId ?? []);
}
