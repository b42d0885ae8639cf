import type { LoadBalancer } from '@aws-sdk/client-elastic-load-balancing-v2';
import { zoneWarnings } from '../backend-warnings.js';
import type { Roster } from '../backends.js';
import type { Converged, Goal } from '../goal.js';
import { tidyFront } from '../groups/front.js';
import { instanceOf } from '../member-diff.js';
import type { NetworkModel } from '../model/network.js';
import { observeBackends } from '../observe-backends.js';
import { chooseSubnets, subnetsOf } from '../placement.js';
import type { Subnet } from '../subnets.js';
import type { Sync } from '../sync.js';
import { syncUserTags, type Taggable } from '../user-tags.js';
import { subnetMappings } from './addressing.js';
import { withoutDormant } from './adoption.js';
import { syncAttributes } from './attributes.js';
import { createBalancer, growSubnets, setAddressType, standingOf } from './balancer.js';
import { type NetworkFront, prepareGroups } from './groups.js';
import { openPassage } from './node-access.js';
import { type ObservedNetwork, observeNetwork } from './observe.js';
import { deleteTargetGroups, ownTargetGroups } from './ownership.js';
import { Ports } from './ports.js';
import { isLive, isSurplus } from './routing.js';
import { TargetGroupAttributes } from './target-group-attributes.js';
import { requireFree } from './target-groups.js';

/** What the parts work from. One that lacks what it needs is left out. */
interface Facts {
  readonly actual: LoadBalancer;
  readonly backends?: Roster;
  readonly front?: NetworkFront;
  /** Those that the NLB is in. */
  readonly subnets?: readonly Subnet[];
}

/** Each part fails alone. Only an NLB that cannot be read, or made at all, stops them. */
export async function convergeNetwork(
  sync: Sync,
  goal: Goal<NetworkModel>,
  existing: LoadBalancer | undefined,
): Promise<Converged> {
  const { model, backendsOnly } = goal;
  const found = await observeNetwork(sync, model, existing);
  const observed = existing ? { ...found, ports: withoutDormant(sync, found.ports) } : found;
  const ports = new Ports(sync, model, observed);
  const facts = existing
    ? await place(sync, goal, existing, observed, ports)
    : await create(sync, goal, observed);
  if (!facts) return {};
  const { actual, backends, front, subnets } = facts;

  const { wanted } = ports;
  const passage =
    front &&
    backends &&
    (await sync.part(() =>
      openPassage(sync, model, { actual, front, backends, subnets, inUse: ports.inUse, wanted }),
    ));
  if (!backendsOnly) {
    const attributes = new TargetGroupAttributes(sync, model, front?.nodesEnforce ?? true);
    const groups = observed.ports.flatMap(({ targetGroup }) => targetGroup ?? []);
    const serving = observed.ports.flatMap(({ used, targetGroup }) => used ?? targetGroup ?? []);
    if (existing) await sync.part(() => attributes.adopt([...new Set(serving)]));
    await sync.part(() => attributes.converge([...new Set(groups)]));
    if (existing && front?.nodesEnforce) await sync.part(() => attributes.warnIfHiding(groups));
    const isOpen = front?.isOpen === true && passage?.isOpen === true;
    await ports.converge({ actual, backends, attributes, isOpen });
  }
  if (backends) await ports.followBackends(backends);
  if (passage) await sync.part(() => passage.close([...wanted, ...ports.inUse]));

  if (!backendsOnly) {
    await sync.part(() => syncAttributes(sync, model, actual, !existing));
    if (existing) await sync.part(() => syncTags(sync, model, existing, observed, front));
    if (!sync.isRehearsal) await sync.part(() => dropUnused(sync, model, ports, existing));
    const outcome = {
      ports: ports.routes.map(({ listener }) => listener.Port),
      attached: passage?.attached,
    };
    if (front) await sync.part(() => tidyFront(sync, model, front, outcome));
  }
  if (actual.State?.Code !== 'failed')
    return { hostname: actual.DNSName, isIdle: ports.routes.length === 0 };
  const reason = actual.State.Reason ?? 'no reason given';
  sync.cannotApply(
    'LoadBalancerFailed',
    `AWS could not set up the NLB (${reason}); delete it in AWS`,
  );
  return {};
}

/** Settles the zones and the IP families of an NLB that exists. */
async function place(
  sync: Sync,
  goal: Goal<NetworkModel>,
  actual: LoadBalancer,
  { targets }: ObservedNetwork,
  { routes }: Ports,
): Promise<Facts> {
  const { model } = goal;
  const registered = new Set(
    [...targets.values()].flatMap((each) => [...each.keys()].map(instanceOf)),
  );
  const backends = await sync.part(() => observeBackends(sync, goal, registered));
  const current = await sync.part(() => subnetsOf(sync, standingOf(actual)));
  let subnets = current;
  if (backends && current) {
    const { members } = backends;
    const gained = await sync.part(() =>
      growSubnets(sync, model, actual, { currentSubnets: current, members }),
    );
    subnets = [...current, ...(gained ?? [])];
    if (!sync.unapplied.some(({ reason }) => reason === 'ZonesNotAdded'))
      warnOfZones(sync, backends, subnets);
  }

  const lingering = routes
    .filter((route) => isSurplus(model, route) && isLive(model, route.group))
    .map(({ listener }) => listener.Port);
  const front = await sync.part(() =>
    prepareGroups(sync, goal, { existing: actual, subnets, lingering }),
  );
  // IPv6 clients are let in only once the NLB's own group holds them to the source ranges.
  if (front?.isOpen) await sync.part(() => setAddressType(sync, actual, front.addressType));
  return { actual, backends, front, subnets };
}

async function create(
  sync: Sync,
  goal: Goal<NetworkModel>,
  { ports }: ObservedNetwork,
): Promise<Facts | undefined> {
  const { model } = goal;
  for (const { targetGroup } of ports) if (targetGroup) requireFree(targetGroup, model.name);
  const backends = await observeBackends(sync, goal, new Set());
  const subnets = await chooseSubnets(sync, model, backends.members);
  const mappings = subnetMappings(model, subnets);
  const front = await prepareGroups(sync, goal, { existing: undefined, subnets, lingering: [] });
  if (!front.isOpen) return undefined;
  warnOfZones(sync, backends, subnets);
  return { actual: await createBalancer(sync, model, mappings, front), backends, front, subnets };
}

function warnOfZones(sync: Sync, { members }: Roster, subnets: readonly Subnet[]): void {
  for (const warning of zoneWarnings(
    members,
    subnets.map(({ zone }) => zone),
  ))
    sync.call.warn(warning);
}

function syncTags(
  sync: Sync,
  model: NetworkModel,
  { LoadBalancerArn: id = '' }: LoadBalancer,
  { ports }: ObservedNetwork,
  front: NetworkFront | undefined,
): Promise<void> {
  const { name } = model;
  const parts: Taggable[] = ports.flatMap(({ wanted, listener, targetGroup: group }) => [
    { resource: 'listener', name: `${name}:${wanted.port}`, id: listener?.ListenerArn ?? '' },
    {
      resource: 'target group',
      name: group?.TargetGroupName ?? '',
      id: group?.TargetGroupArn ?? '',
    },
  ]);
  const present = parts.filter((part) => part.id !== '');
  return syncUserTags(
    sync,
    model,
    { resource: 'load balancer', name, id },
    present,
    front?.ownGroup,
  );
}

async function dropUnused(
  sync: Sync,
  { service, ports: asked }: NetworkModel,
  ports: Ports,
  existing: LoadBalancer | undefined,
): Promise<void> {
  const own = await ownTargetGroups(
    sync,
    { metadata: service, spec: { ports: asked } },
    ports.unused,
    existing,
  );
  for (const obstacle of await deleteTargetGroups(sync, own))
    sync.cannotApply('CleanupPending', obstacle);
}
