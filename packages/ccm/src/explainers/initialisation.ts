import { Taints } from '@outtree/cloud-provider-api';
import { defineExplainer, type Explainer, type Wait } from '@outtree/controller-framework';
import { Node } from '@outtree/controller-framework/kinds';
import type { Cloud } from '../cloud.js';
import { hasTaint } from '../controllers/nodes/view.js';
import { createdAt } from './words.js';

/** Why a Node still has the taint that it was registered with, or never had it. */
export const nodeInitialisation: Explainer<Cloud> = defineExplainer<Node, Cloud>(
  Node,
  (node, { waits: [failure], isAsked }): Wait[] => {
    const since = createdAt(node);
    if (hasTaint(node, Taints.uninitialized)) {
      const cause = failure && !isAsked ? `: ${failure.message}` : '';
      return [
        {
          reason: 'NodeUninitialized',
          message: `It is not initialised, so the taint ${Taints.uninitialized} keeps pods away${cause}`,
          since,
          remedy: failure
            ? 'Correct what the failure names, or delete the Node if its machine is gone'
            : 'Check that a manager holds the Lease and runs cloud-node-controller',
        },
      ];
    }
    if (node.spec.providerID) return [];
    return [
      {
        reason: 'ProviderIDMissing',
        message: `It has no provider ID, and is never given one because it lacks the taint ${Taints.uninitialized}`,
        since,
        remedy: `Start its kubelet with --cloud-provider=external. To have it initialised now, add the taint ${Taints.uninitialized}=true with the effect NoSchedule`,
        risk: 'No new pod is placed on it until the manager has removed that taint',
      },
    ];
  },
);
