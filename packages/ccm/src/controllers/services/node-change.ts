// Pure: which load balancers a change to one Node can concern.

import { labelOf } from '@outtree/controller-framework';
import type { NodeView } from '../nodes/view.js';
import { exclusionOf } from './eligibility.js';

/** Is given the Node labels that a load balancer depends on, or `undefined` for every label. */
type Concerns = (labelKeys: readonly string[] | undefined) => boolean;

/** `undefined` if the change concerns none, as most do. */
export function concernOf(
  before: NodeView | undefined,
  after: NodeView | undefined,
): Concerns | undefined {
  const [was, is] = [before, after].map((node) => (node && !exclusionOf(node) ? node : undefined));
  if (!was && !is) return undefined;
  if (!was || !is) return () => true;
  if (was.metadata.uid !== is.metadata.uid || was.spec.providerID !== is.spec.providerID)
    return () => true;
  const differs = (key: string): boolean => labelOf(was, key) !== labelOf(is, key);
  if (!Object.keys({ ...was.metadata.labels, ...is.metadata.labels }).some(differs))
    return undefined;
  return (labelKeys) => labelKeys?.some(differs) ?? true;
}
