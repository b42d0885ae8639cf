import { backendWarnings } from './backend-warnings.js';
import { type Roster, findBackends, hasLabels, REGISTRATION_MAX_AGE_MS } from './backends.js';
import { isStranger } from './doubts.js';
import type { Goal } from './goal.js';
import type { CommonModel } from './model/common.js';
import type { Instance } from '../instances/instance.js';
import type { Sync } from './sync.js';

/** Which instances should be behind a load balancer that has these now. */
export async function observeBackends(
  sync: Sync,
  { model, nodes }: Goal<CommonModel>,
  registered: ReadonlySet<string | undefined>,
): Promise<Roster> {
  const { proven } = sync.account.knownNodes;
  const selected = nodes.filter((node) => hasLabels(node, model.nodeLabels));
  const [verdicts, strangers] = await Promise.all([
    findBackends(sync, selected, registered, sync.signal, proven),
    findStrangers(sync, registered),
  ]);
  for (const warning of backendWarnings(verdicts, { nodes, selected }, sync.cloud.cluster))
    sync.call.warn(warning);
  for (const { instance } of verdicts.members) proven.add(instance.id);
  return { ...verdicts, strangers };
}

async function findStrangers(
  { account, cloud, intent, signal, store }: Sync,
  registered: ReadonlySet<string | undefined>,
): Promise<Instance[]> {
  const ids = [...registered].filter((id): id is string => !!id && !account.knownNodes.has(id));
  const found = await store.byIds(ids, () => REGISTRATION_MAX_AGE_MS, signal);
  return [...found.values()].filter((each) => isStranger(each, cloud.cluster, intent));
}
