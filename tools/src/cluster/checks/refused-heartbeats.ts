import { deepEqual, ok } from 'node:assert/strict';
import { findCondition } from '@outtree/controller-framework';
import { Node, Pod } from '@outtree/controller-framework/kinds';
import { follow } from '../../follow.js';
import type { RealCluster } from '../real-cluster.js';
import { until } from '../until.js';
import type { Check } from './check.js';
import { summaryOf, withTraffic } from './traffic.js';
import { deploy, isServing, namespace, remove, webPods } from './web.js';

const APP = 'steady';
const REPLICAS = 3;
/** About 15 s of them, which is several passes of the Node monitor. */
const REQUESTS_IN_A_ROW = 150;

const POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: no-heartbeats }
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: ['', coordination.k8s.io]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [nodes/status, leases]
  validations:
    - expression: "!('system:nodes' in request.userInfo.groups)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: no-heartbeats }
spec: { policyName: no-heartbeats, validationActions: [Deny] }
`;

async function allNodesAre(status: string, { client }: RealCluster): Promise<boolean> {
  return (await client.list(Node)).every(
    (node) => findCondition(node.status.conditions, 'Ready')?.status === status,
  );
}

export const refusedHeartbeats: Check = {
  name: 'heartbeats',
  title: "A Service goes on while a policy refuses the kubelets' heartbeats",
  async run(cluster) {
    const address = await deploy(cluster, webPods(APP), REPLICAS);
    const labelSelector = { matchLabels: { app: APP } };
    const pods = await follow(cluster, Pod, { namespace, labelSelector });
    const marked: string[] = [];
    pods.subscribe((before, after) => {
      if (before && after && isServing(before) && !isServing(after))
        marked.push(after.metadata.name);
    });

    const traffic = await withTraffic(address, async (soFar) => {
      await cluster.kubectl(['apply', '--filename=-'], POLICY);
      await until('every Node to be Unknown', () => allNodesAre('Unknown', cluster));
      const sentBefore = soFar.sent;
      await until(`${REQUESTS_IN_A_ROW} answers in a row`, () => {
        ok(marked.length <= REPLICAS, `${REPLICAS} pods were marked ${marked.length} times`);
        return Promise.resolve(
          Math.min(soFar.streak, soFar.sent - sentBefore) >= REQUESTS_IN_A_ROW,
        );
      });
    });
    ok(await allNodesAre('Unknown', cluster), 'the fault ended by itself');
    deepEqual(
      marked.sort(),
      pods
        .list()
        .map(({ metadata }) => metadata.name)
        .sort(),
    );
    ok(pods.list().every(isServing), 'a kubelet did not restore its pod');

    await cluster.kubectl(['delete', '--filename=-'], POLICY);
    await until('every Node to be ready again', () => allNodesAre('True', cluster));
    await remove(cluster, APP);
    return [
      `every Node went Unknown, and each of ${REPLICAS} pods was marked not ready once`,
      summaryOf(traffic),
    ];
  },
};
