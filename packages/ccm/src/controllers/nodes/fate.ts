import { type InstanceState, Taints } from '@outtree/cloud-provider-api';
import { ageMs, hasTaint, type NodeView } from './view.js';

export interface Evidence {
  readonly state: InstanceState;
  /** The cloud's previous answer was `not-found` too. */
  readonly confirmed: boolean;
  readonly now: number;
  readonly graceMs: number;
}

/** What becomes of a Node that is not ready. */
export function fateOf(
  node: NodeView,
  { state, confirmed, now, graceMs }: Evidence,
): 'delete' | 'taint' | 'keep' {
  if (state === 'terminated') return 'delete';
  if (state === 'shutdown') return 'taint';
  // With neither mark, the Node may be a machine outside this cloud.
  const isOurs = Boolean(node.spec.providerID) || hasTaint(node, Taints.uninitialized);
  return state === 'not-found' && isOurs && confirmed && ageMs(node, now) >= graceMs
    ? 'delete'
    : 'keep';
}
