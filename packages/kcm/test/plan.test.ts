import { controlledBy, type Plan } from '@outtree/controller-framework';
import {
  ConfigMap,
  CronJob,
  HorizontalPodAutoscaler,
  Pod,
  ReplicaSet,
} from '@outtree/controller-framework/kinds';
import { FakeClock, isWrite } from '@outtree/controller-framework/testing';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, useCluster } from './cluster.js';
import { runKcmOn } from './support.js';

useCluster();

let namespace: string;
beforeEach(async () => {
  namespace = await cluster.createNamespace();
});

const containers = [{ name: 'main', image: 'a' }];

/** With the stock role, which may list every kind and write almost none. */
async function plan(controller: string, clock?: FakeClock): Promise<Plan> {
  const kubeconfig = `--kubeconfig=${proxy.kubeconfigFor('system:kube-controller-manager')}`;
  const args = ['plan', '--output=json', kubeconfig, `--controllers=${controller}`];
  proxy.requests.length = 0;
  const running = runKcmOn(cluster, { args, clock });
  await running.exited;
  const writes = proxy.requests.filter(
    (each) => isWrite(each) && !each.resource.endsWith('reviews'),
  );
  expect(writes).toEqual([]);
  return JSON.parse(running.stdout()) as Plan;
}

it('shows what the garbage collector would delete, and for which owner', async () => {
  const add = (name: string, metadata = {}) =>
    cluster.client.create(ConfigMap, { metadata: { namespace, name, ...metadata } });
  for (const name of ['gone', 'alive']) {
    const owner = await add(name);
    await add(`of-${name}`, { ownerReferences: [controlledBy(owner)] });
    if (name === 'gone') await cluster.client.delete(ConfigMap, owner);
  }
  const objects = [`ConfigMap ${namespace}/gone`];
  expect(await plan('garbagecollector')).toMatchObject({
    changes: [{ action: 'delete', name: `${namespace}/of-gone`, reason: 'OwnerGone', objects }],
    errors: [],
  });
});

it('shows the dependents that an orphan deletion would let go', async () => {
  const { client } = cluster;
  const owner = await client.create(ConfigMap, { metadata: { namespace, name: 'parent' } });
  const ownerReferences = [controlledBy(owner)];
  await client.create(ConfigMap, { metadata: { namespace, name: 'child', ownerReferences } });
  await client.delete(ConfigMap, owner, { propagationPolicy: 'Orphan' });
  const { changes } = await plan('garbagecollector');
  expect(changes).toContainEqual(
    expect.objectContaining({ action: 'update', name: `${namespace}/child` }),
  );
});

it('shows the emptying of a namespace without its wait', async () => {
  await cluster.client.create(ConfigMap, { metadata: { namespace, name: 'a' } });
  await cluster.kubectl('delete', 'namespace', namespace, '--wait=false');
  const { changes, errors } = await plan('namespace');
  expect(errors).toEqual([]);
  expect(changes.filter(({ action }) => action === 'delete')).toMatchObject([
    { name: `${namespace}/a`, reason: 'NamespaceDeleted' },
  ]);
});

it('shows both steps for a pod without a Node, without their wait', async () => {
  const spec = { containers, nodeName: 'absent' };
  await cluster.client.create(Pod, { metadata: { namespace, name: 'a' }, spec });
  expect(await plan('podgc')).toMatchObject({
    changes: [
      { action: 'update', reason: 'NodeGone', after: { status: { phase: 'Failed' } } },
      { action: 'delete', reason: 'NodeGone' },
    ],
    errors: [],
  });
});

it('shows a run that is due, after a status write of the same pass', async () => {
  const template = { spec: { containers, restartPolicy: 'Never' } };
  const cron = await cluster.client.create(CronJob, {
    metadata: { namespace, name: 'a' },
    spec: { schedule: '* * * * *', jobTemplate: { spec: { template } } },
  });
  await cluster.client.updateStatus(CronJob, cron, { active: [{ name: 'lost', uid: 'lost' }] });
  expect(await plan('cronjob', new FakeClock(Date.now() + 90_000))).toMatchObject({
    changes: [
      { resource: 'CronJob' },
      { resource: 'Job', reason: 'RunDue' },
      { resource: 'CronJob' },
    ],
    warnings: [],
    errors: [],
  });
});

it('gives an error, and no condition, for a metric that its caller may not read', async () => {
  const [metadata, labels] = [{ namespace, name: 'a' }, { app: 'a' }];
  const template = { metadata: { labels }, spec: { containers } };
  await cluster.client.create(ReplicaSet, {
    metadata,
    spec: { selector: { matchLabels: labels }, template },
  });
  const external = {
    metric: { name: 'queue' },
    target: { type: 'AverageValue', averageValue: '1' },
  };
  await cluster.client.create(HorizontalPodAutoscaler, {
    metadata,
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: 'a' },
      maxReplicas: 3,
      metrics: [{ type: 'External', external }],
    },
  });
  onTestFinished(
    proxy.intercept(({ url }) =>
      url.pathname.includes('external.metrics') ? { status: 403 } : undefined,
    ),
  );
  expect(await plan('horizontalpodautoscaling')).toMatchObject({
    changes: [],
    warnings: [],
    errors: [{ subject: `${namespace}/a` }],
  });
});
