import type { NodeView } from '../src/views/nodes.js';
import { sample } from './samples.js';

/** A Node with the status of each of its conditions, by type. */
export function nodeWith(
  statuses: Record<string, string> = {},
  spec = {},
  metadata = {},
): NodeView {
  const conditions = Object.entries(statuses).map(([type, status]) => ({ type, status }));
  return sample('node', metadata, { spec, status: { conditions } }) as unknown as NodeView;
}
