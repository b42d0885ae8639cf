import { type InstanceState, Taints } from '@outtree/cloud-provider-api';
import { ageMs, hasTaint, type NodeView } from './view.js';

export interface Evidence {
  readonly state: InstanceState;
  /** An earlier answer of the cloud was `not-found` too. */
  readonly confirmed: boolean;
  readonly now: number;
  readonly graceMs: number;
}

/** Machines are terminated in any number, but seldom vanish. */
const MISSING_AT_ONCE = { atLeast: 2, share: 0.05 };

/** How many Nodes may be missing at once before their deletion is held. */
export function missingLimit(nodeCount: number): number {
  return Math.max(MISSING_AT_ONCE.atLeast, Math.floor(nodeCount * MISSING_AT_ONCE.share));
}

/** The cloud has no record of a machine that it should know by now. */
export function isMissing(
  node: NodeView,
  { state, now, graceMs }: Omit<Evidence, 'confirmed'>,
): boolean {
  // With neither mark, the Node may be a machine outside this cloud.
  const isOurs = Boolean(node.spec.providerID) || hasTaint(node, Taints.uninitialized);
  return state === 'not-found' && isOurs && ageMs(node, now) >= graceMs;
}

/** What becomes of a Node that is not ready. */
export function fateOf(node: NodeView, evidence: Evidence): 'delete' | 'taint' | 'keep' {
  if (evidence.state === 'terminated') return 'delete';
  if (evidence.state === 'shutdown') return 'taint';
  return evidence.confirmed && isMissing(node, evidence) ? 'delete' : 'keep';
}
