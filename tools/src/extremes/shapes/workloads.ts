import type { Kind } from '@outtree/controller-framework';
import {
  ControllerRevision,
  DaemonSet,
  Deployment,
  HorizontalPodAutoscaler,
  Node,
  Pod,
  PodDisruptionBudget,
  ReplicaSet,
  ReplicationController,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import {
  CLAIM_SPEC,
  CONTAINER,
  entries,
  LABELS,
  MAX_INT32,
  MAX_INT64,
  names,
  nested,
  pod,
  QUANTITIES,
  template,
  times,
  workload,
} from '../parts.js';
import type { Shape } from '../shape.js';

const REVISION = 'deployment.kubernetes.io/revision';
const deep = (size: number): object => ({
  managedFields: [{ manager: 'deep', fieldsType: 'FieldsV1', fieldsV1: nested(size, 'f:a') }],
});
const containers = (size: number): object[] => times(size, (name) => ({ ...CONTAINER, name }));

export const workloadShapes: readonly Shape[] = [
  {
    name: 'workloads with deep templates',
    largest: 4000,
    async make({ add, size }) {
      for (const kind of [DaemonSet, Deployment, StatefulSet])
        await add(kind, workload({ template: template({}, deep(size)) }));
    },
  },
  {
    name: 'a workload whose template has many labels',
    largest: 30_000,
    make: ({ add, size, dice }) =>
      add(
        dice.pick<Kind>(DaemonSet, Deployment, StatefulSet),
        workload({ template: template({}, { labels: { ...LABELS, ...entries(size) } }) }),
      ),
  },
  {
    name: 'workloads at the ends of their numbers',
    async make({ add, dice }) {
      const end = (): number => dice.pick(0, MAX_INT32 - 1);
      const surge = `${'9'.repeat(400)}%`;
      for (const replicas of [0, MAX_INT32]) {
        const own = (name: string): object => {
          const labels = { app: `${name}-${replicas}` };
          const forEver = { terminationGracePeriodSeconds: MAX_INT64 };
          return {
            selector: { matchLabels: labels },
            template: template(forEver, { labels }),
            minReadySeconds: end(),
          };
        };
        await add(
          Deployment,
          workload({
            ...own('d'),
            replicas,
            revisionHistoryLimit: end(),
            progressDeadlineSeconds: MAX_INT32,
            strategy: { rollingUpdate: { maxSurge: surge } },
          }),
        );
        await add(
          StatefulSet,
          workload({
            ...own('s'),
            replicas,
            podManagementPolicy: 'Parallel',
            ordinals: { start: end() },
            updateStrategy: { rollingUpdate: { partition: end() } },
          }),
        );
        await add(
          DaemonSet,
          workload({
            ...own('n'),
            updateStrategy: { rollingUpdate: { maxUnavailable: MAX_INT32 } },
          }),
        );
      }
      await add(ReplicationController, workload({ selector: LABELS, replicas: MAX_INT32 }));
    },
  },
  {
    name: 'a ReplicaSet with a long revision history',
    largest: 120_000,
    async make({ add, size }) {
      const adoptable = (annotations: object, podSpec: object): Promise<unknown> =>
        add(
          ReplicaSet,
          workload({ replicas: 0, template: template(podSpec) }, { labels: LABELS, annotations }),
        );
      await adoptable({ [REVISION]: '1', [`${REVISION}-history`]: '1,'.repeat(size) }, {});
      await adoptable({ [REVISION]: String(MAX_INT64 - 1n) }, { hostname: 'old' });
      await add(Deployment, workload({ replicas: 0 }));
    },
  },
  {
    name: 'revisions at the end of int64',
    async make({ add, dice }) {
      for (const kind of [DaemonSet, StatefulSet]) {
        const labels = { app: kind.plural };
        for (const revision of [1, dice.pick(2n ** 53n + 1n, MAX_INT64)])
          await add(ControllerRevision, {
            metadata: { labels },
            revision,
            data: { deep: nested(4000, 'a') },
          });
        await add(
          kind,
          workload({ selector: { matchLabels: labels }, template: template({}, { labels }) }),
        );
      }
    },
  },
  {
    name: 'a StatefulSet of many replicas with many claims',
    largest: 10_000,
    expects: /Cannot create claim/,
    make: ({ add, size }) =>
      add(
        StatefulSet,
        workload({
          replicas: MAX_INT32,
          podManagementPolicy: 'Parallel',
          // The API server refuses a claim with this label, and does not check a template's.
          volumeClaimTemplates: times(size, (name, at) => ({
            metadata: { name, labels: at === 0 ? { '-': '' } : undefined },
            spec: CLAIM_SPEC,
          })),
        }),
      ),
  },
  {
    name: 'a DaemonSet with many tolerations, on a Node with many taints',
    largest: 15_000,
    async make({ add, size, namespace }) {
      const taints = times(size, (key) => ({ key, effect: 'NoExecute' }));
      const node = await add(Node, { metadata: { labels: { [namespace]: '' } }, spec: { taints } });
      const tolerations = [...taints.toReversed(), { operator: 'Exists' }];
      await add(Pod, { ...pod({ nodeName: node.metadata.name, tolerations }), metadata: {} });
      await add(
        DaemonSet,
        workload({ template: template({ tolerations, nodeSelector: { [namespace]: '' } }) }),
      );
    },
  },
  {
    name: 'a scale-down of pods with many sidecars',
    largest: 10_000,
    async make({ add, size }) {
      const initContainers = containers(size).map((each) => ({ ...each, restartPolicy: 'Always' }));
      const initContainerStatuses = times(size, (name) => ({
        name,
        image: '',
        imageID: '',
        ready: true,
        restartCount: MAX_INT32,
      }));
      await add(Pod, pod({ initContainers }, { initContainerStatuses }));
      await add(ReplicaSet, workload({ replicas: 0 }));
    },
  },
  {
    name: 'an autoscaler with many metrics and policies',
    largest: 2000,
    async make({ add, size, dice }) {
      const { apiVersion, kind, metadata } = await add(ReplicaSet, workload());
      const metrics = times(size, (name) => ({
        type: 'External',
        external: {
          metric: { name },
          target: { type: 'Value', value: dice.pick(...QUANTITIES.slice(0, 3)) },
        },
      }));
      const policies = times(size * 20, () => ({
        type: 'Percent',
        value: MAX_INT32,
        periodSeconds: 1800,
      }));
      await add(HorizontalPodAutoscaler, {
        spec: {
          scaleTargetRef: { apiVersion, kind, name: metadata.name },
          maxReplicas: MAX_INT32,
          metrics,
          behavior: { scaleUp: { policies } },
        },
      });
    },
  },
  {
    name: 'a budget whose selector has many values',
    largest: 100_000,
    async make({ add, size }) {
      for (let count = 0; count < size / 1000; count++) await add(Pod, pod());
      await add(PodDisruptionBudget, {
        spec: {
          minAvailable: MAX_INT32,
          selector: { matchExpressions: [{ key: 'app', operator: 'NotIn', values: names(size) }] },
        },
      });
    },
  },
  {
    name: 'a budget over more replicas than an int32 holds',
    async make({ add }) {
      for (const app of ['one', 'other']) {
        const labels = { app };
        await add(Pod, { ...pod(), metadata: { labels } });
        await add(
          ReplicaSet,
          workload({
            replicas: MAX_INT32,
            selector: { matchLabels: labels },
            template: template({}, { labels }),
          }),
        );
      }
      await add(PodDisruptionBudget, { spec: { maxUnavailable: 1, selector: {} } });
    },
  },
];
