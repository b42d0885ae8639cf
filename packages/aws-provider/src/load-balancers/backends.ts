import type { CloudNode } from '@outtree/cloud-provider-api';
import { MAX_AGE_MS } from '../instances/instance-store.js';
import { type Instance, isLive } from '../instances/instance.js';
import { referenceOf } from '../instances/node-reference.js';
import type { Resources } from './sync.js';

export interface Backend {
  readonly node: string;
  readonly instance: Instance;
}

export interface Exclusion {
  readonly node: string;
  readonly cause: 'no-instance' | 'not-found' | 'untagged' | 'other-vpc' | 'not-running';
  readonly instanceId?: string;
}

export interface Backends {
  readonly members: readonly Backend[];
  /** Registered already, and still Nodes, but unknown to EC2 just now. They are left as they are. */
  readonly unknownIds: readonly string[];
  readonly excluded: readonly Exclusion[];
}

/** With what the load balancer has beside them. */
export interface Roster extends Backends {
  /** Registered, though they are no Nodes and never were. */
  readonly strangers: readonly Instance[];
}

/** One instance that has stopped would fail the registration of all. */
export const REGISTRATION_MAX_AGE_MS = 5000;

export function hasLabels(node: CloudNode, wanted: ReadonlyMap<string, string>): boolean {
  const labels = node.metadata.labels ?? {};
  // Stops at the first that is missing, since a Service can name far more than a Node has.
  for (const [key, value] of wanted)
    if (!Object.hasOwn(labels, key) || (value !== '' && labels[key] !== value)) return false;
  return true;
}

export function backendIds({ members, unknownIds }: Backends): string[] {
  return [...new Set([...members.map(({ instance }) => instance.id), ...unknownIds])].sort();
}

export async function findBackends(
  { cloud, store }: Resources,
  nodes: readonly CloudNode[],
  registered: ReadonlySet<string | undefined>,
  signal: AbortSignal,
  proven: ReadonlySet<string> = new Set(),
): Promise<Backends> {
  function objection(instance: Instance): Exclusion['cause'] | undefined {
    // Only its end takes a Node's instance out.
    if (registered.has(instance.id)) return isLive(instance) ? undefined : 'not-running';
    if (!cloud.cluster.includes(instance.tags) && !proven.has(instance.id)) return 'untagged';
    if (instance.state !== 'running') return 'not-running';
    return instance.vpcId === cloud.vpcId ? undefined : 'other-vpc';
  }

  const ids = nodes.map(instanceIdOf);
  const known = await store.byIds(
    ids.filter((id) => id !== undefined),
    (id) => (registered.has(id) ? MAX_AGE_MS : REGISTRATION_MAX_AGE_MS),
    signal,
  );
  // A backend is taken out only on a new answer.
  const leaving = [...known.values()].filter((each) => registered.has(each.id) && objection(each));
  for (const { id } of leaving) known.delete(id);
  const leavingIds = leaving.map(({ id }) => id);
  for (const [id, instance] of await store.byIds(leavingIds, () => 0, signal))
    known.set(id, instance);

  const verdicts = nodes.map(({ metadata: { name: node } }, index): Backend | Exclusion => {
    const instanceId = ids[index];
    if (!instanceId) return { node, cause: 'no-instance' };
    const instance = known.get(instanceId);
    if (!instance) return { node, cause: 'not-found', instanceId };
    const cause = objection(instance);
    return cause ? { node, cause, instanceId } : { node, instance };
  });
  const excluded = verdicts.filter((verdict) => 'cause' in verdict);
  return {
    members: verdicts.filter((verdict) => 'instance' in verdict),
    unknownIds: excluded.flatMap(({ cause, instanceId }) =>
      cause === 'not-found' && instanceId && registered.has(instanceId) ? [instanceId] : [],
    ),
    excluded,
  };
}

function instanceIdOf(node: CloudNode): string | undefined {
  const reference = node.spec?.providerID ? referenceOf(node) : undefined;
  return reference?.kind === 'id' ? reference.id : undefined;
}

/** The first few names, for a message that must stay short in a large cluster. */
export function someOf(names: readonly string[]): string {
  const more = names.length > 5 ? ` and ${names.length - 5} more` : '';
  return names.toSorted().slice(0, 5).join(', ') + more;
}
