import type { TargetGroup } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { CloudService } from '@outtree/cloud-provider-api';
import { MAX_AGE_MS } from '../../instances/instance-store.js';
import { type Existing, findBoth } from '../existing.js';
import type { Remains } from '../history.js';
import { instanceOf } from '../member-diff.js';
import { loadBalancerName } from '../model/names.js';
import { attachedTo } from '../network/ownership.js';
import { readTargets } from '../network/targets.js';
import type { Sync } from '../sync.js';
import { soleGroups } from '../teardown-rules.js';
import { removeNodeRules } from './node-access.js';
import { probedPort } from './node-rules.js';
import { findOwnGroups } from './own-group.js';
import { borrowedSources, formerSources } from './ownership.js';
import type { Group } from './rules.js';

export async function surveyRemains(
  sync: Sync,
  service: CloudService,
  { classic, network }: Existing,
): Promise<Remains> {
  const { cloud, account, history, store, signal } = sync;
  if (!classic && !network)
    return history.remains ?? { sources: formerSources(service, cloud), nodeGroupIds: new Set() };
  const attached = [classic, network].flatMap((found) => found?.SecurityGroups ?? []);
  const ownIds = (await findOwnGroups(sync, service.metadata, attached)).map(({ id }) => id);
  const groups = await sync.read(account.groups);
  const sources = borrowedSources(service, attached, ownIds, groups, cloud.cluster);
  if (sources.length === 0) return { sources, nodeGroupIds: new Set() };

  const arn = network?.LoadBalancerArn;
  const targetGroups = arn ? attachedTo(await sync.read(account.targetGroups), arn) : [];
  const targets = await Promise.all(targetGroups.map((group) => readTargets(sync, group)));
  const ids = [
    ...(classic?.Instances ?? []).flatMap((instance) => instance.InstanceId ?? []),
    ...targets.flatMap((each) => [...each.keys()].map(instanceOf)),
  ];
  const instances = await Promise.all(ids.map((id) => store.byId(id, MAX_AGE_MS, signal)));
  return { sources, nodeGroupIds: soleGroups(instances) };
}

/** For a Service whose load balancer is gone for good. */
export async function revokeAll(
  sync: Sync,
  service: CloudService,
  own: readonly Group[],
  targetGroups: readonly TargetGroup[],
): Promise<void> {
  const { sources = [], nodeGroupIds = new Set<string>() } = sync.history.remains ?? {};
  const access = {
    loadBalancer: loadBalancerName(service.metadata),
    nodeGroupIds,
    wanted: [],
    sources,
    probePorts: targetGroups.map((group) => probedPort(group.HealthCheckPort, group.Port ?? 0)),
  };
  await removeNodeRules(
    sync,
    access,
    own.map(({ id }) => id),
  );
}

/** For a Service whose load balancer has a successor, which keeps the rules that it needs. */
export async function revokeBorrowed(sync: Sync, service: CloudService): Promise<void> {
  const { history } = sync;
  if (!history.remains?.sources.length) return;
  sync.refresh();
  const { classic, network } = await findBoth(sync, loadBalancerName(service.metadata));
  // Until a list shows the successor, nothing would speak for its groups.
  if (!classic && !network) return;
  const access = { ...history.remains, loadBalancer: '', wanted: [] };
  if (await sync.succeeds(() => removeNodeRules(sync, access, []))) history.remains = undefined;
}
