import { findCondition } from '@outtree/controller-framework';
import {
  ControllerRevision,
  HorizontalPodAutoscaler,
  ReplicaSet,
  StatefulSet,
} from '@outtree/controller-framework/kinds';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';

useCluster();

const labels = { app: 'web' };
const spec = {
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } },
};

let metadata: { namespace: string; name: string };
beforeEach(async () => {
  metadata = { namespace: await cluster.createNamespace(), name: 'web' };
});

it.each([
  ['edits something else twice', 2, 9, { writes: 3, replicas: 3, reason: 'SucceededRescale' }],
  ['keeps editing', 99, 9, { writes: 5, replicas: 9, reason: 'FailedUpdateScale' }],
  ['scales it', 1, 7, { writes: 1, replicas: 7, reason: 'FailedUpdateScale' }],
])("an autoscaler's write when someone %s", async (_, edits, replicas, outcome) => {
  const { client } = cluster;
  const target = await client.create(ReplicaSet, { metadata, spec: { ...spec, replicas: 9 } });
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'web' };
  await client.create(HorizontalPodAutoscaler, {
    metadata,
    spec: { scaleTargetRef, maxReplicas: 3 },
  });
  let writes = 0;
  onTestFinished(
    proxy.intercept(async ({ verb, subresource, namespace }) => {
      if (verb !== 'update' || subresource !== 'scale' || namespace !== metadata.namespace) return;
      const edit = { metadata: { labels: { edit: String(++writes) } }, spec: { replicas } };
      if (writes <= edits) await client.patch(ReplicaSet, target, edit);
    }),
  );
  await startKcm([
    '--controllers=horizontalpodautoscaling',
    '--horizontal-pod-autoscaler-sync-period=1h',
  ]);
  const reason = async () =>
    findCondition(
      (await client.get(HorizontalPodAutoscaler, metadata))?.status.conditions,
      'AbleToScale',
    )?.reason;
  await expect.poll(reason).toBe(outcome.reason);
  expect([writes, (await client.get(ReplicaSet, metadata))?.spec.replicas]).toEqual([
    outcome.writes,
    outcome.replicas,
  ]);
});

it("counts a collision when a revision's name is taken just before its create", async () => {
  const { client } = cluster;
  let taken: string | undefined;
  onTestFinished(proxy.holdWatches('controllerrevisions'));
  onTestFinished(
    proxy.intercept(async ({ verb, resource, body }) => {
      if (verb !== 'create' || resource !== 'controllerrevisions' || taken) return;
      const { name } = (JSON.parse(body) as ControllerRevision).metadata;
      taken = name;
      await client.create(ControllerRevision, {
        metadata: { ...metadata, name },
        revision: 1,
        data: {},
      });
    }),
  );
  await client.create(StatefulSet, { metadata, spec: { ...spec, replicas: 0 } });
  await startKcm(['--controllers=statefulset']);
  const status = async () => (await client.get(StatefulSet, metadata))?.status;
  await expect.poll(status).toMatchObject({ collisionCount: 1 });
  const names = (await client.list(ControllerRevision, metadata)).map((each) => each.metadata.name);
  expect(names.sort()).toEqual([taken, (await status())?.updateRevision].sort());
});
