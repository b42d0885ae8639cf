import type { Node } from '../../kinds/core.js';
import type {
  AttachedVolume,
  NodeAddress,
  NodeCondition,
  NodeSpec,
  NodeStatus,
  Taint,
} from '../../kinds/parts.js';
import { metadata, quantities, someText, time } from './common.js';
import { partOf, wholeOf } from './message.js';
import { flag, listOf, text, unlessZero } from './shapes.js';

const taint = wholeOf<Taint>({
  key: [1, text],
  value: [2, someText],
  effect: [3, text],
  timeAdded: [4, time],
});

const condition = wholeOf<NodeCondition>({
  type: [1, text],
  status: [2, text],
  lastHeartbeatTime: [3, time],
  lastTransitionTime: [4, time],
  reason: [5, someText],
  message: [6, someText],
});

/** What the controller managers read of a Node. */
export const nodeMessage = partOf<Node>()({
  metadata: [1, metadata],
  spec: [
    2,
    partOf<NodeSpec>()({
      podCIDR: [1, someText],
      providerID: [3, someText],
      unschedulable: [4, unlessZero(flag)],
      taints: [5, listOf(taint)],
      podCIDRs: [7, listOf(text)],
    }),
  ],
  status: [
    3,
    partOf<NodeStatus>()({
      allocatable: [2, quantities],
      conditions: [4, listOf(condition)],
      addresses: [5, listOf(wholeOf<NodeAddress>({ type: [1, text], address: [2, text] }))],
      volumesInUse: [9, listOf(text)],
      volumesAttached: [
        10,
        listOf(wholeOf<AttachedVolume>({ name: [1, text], devicePath: [2, text] })),
      ],
    }),
  ],
});
