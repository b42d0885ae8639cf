import { timestamp } from '@outtree/controller-framework';
import { expect, it } from 'vitest';
import type { NodeView } from '../../../views/nodes.js';
import type { PodView } from '../../../views/pods.js';
import { hearingSince } from './inherited-taints.js';
import { countDown, datedEnd } from './toleration.js';

const at = (seconds?: number) => (seconds === undefined ? undefined : timestamp(seconds * 1000));
const UNREACHABLE = 'node.kubernetes.io/unreachable';

it.each([
  ['a dated taint', { added: 1000 }, 1300],
  ['a taint with no date', {}, 5300],
  ['a taint dated in the future', { added: 9000 }, 5300],
  ['a dead Node with no date', { key: UNREACHABLE, ready: 'Unknown' }, 5300],
  [
    'a pod bound later to a dead Node',
    { key: UNREACHABLE, added: 1000, bound: 2000, ready: 'Unknown' },
    2300,
  ],
  ['a pod that was bound later', { added: 1000, bound: 2000 }, 2300],
  ['a pod that was bound earlier', { added: 1000, bound: 500 }, 1300],
  ['a later pod with no PodScheduled', { added: 1000, created: 2000 }, 2300],
  ['a binding dated by a slow kubelet', { added: 1000, created: 2000, bound: 5 }, 2300],
  ['a dead Node', { key: UNREACHABLE, added: 1000, ready: 'Unknown' }, 1300],
  ['a Node that has recovered', { key: UNREACHABLE, added: 1000, ready: 'True' }, 5300],
  ['a Node that has spoken since', { key: UNREACHABLE, added: 1000, ready: 'False' }, 1500],
  ['a Node that was not ready before', { key: UNREACHABLE, added: 1250, ready: 'False' }, 1550],
])('at 5000 s, ends a toleration of 300 s for %s', (_case, given: Record<string, unknown>, end) => {
  const { key = 'repair', ready = 'True' } = given as Record<string, string>;
  const { added, bound, created = 0 } = given as Record<string, number>;
  const scheduled = { type: 'PodScheduled', status: 'True', lastTransitionTime: at(bound) };
  const pod = {
    metadata: { creationTimestamp: at(created) },
    spec: { tolerations: [{ operator: 'Exists', tolerationSeconds: 300 }] },
    status: { conditions: bound ? [scheduled] : [] },
  } as unknown as PodView;
  const conditions = [{ type: 'Ready', status: ready, lastTransitionTime: at(1200) }];
  const taints = [{ key, effect: 'NoExecute', timeAdded: at(added) }];
  const node = { spec: { taints }, status: { conditions } } as unknown as NodeView;
  const { endsAt } = countDown(pod, taints, undefined, { wall: 5_000_000, monotonic: 7 });
  expect(Math.min(endsAt - 7 + 5_000_000, datedEnd(pod, node))).toBe(end * 1000);
});

it.each([
  ['none', undefined, 1000],
  ['one under way', at(970), 970],
  ['one that has just ended', at(880), 880],
  ['one that an outage cut short', at(879), 1000],
  ['one in the future', at(1001), 1000],
  ['nonsense', 'soon', 1000],
])('begins a hearing of 60 s when the Node records %s', (_case, recorded, since) => {
  expect(hearingSince(recorded, 1_000_000, 60_000)).toBe(since * 1000);
});
