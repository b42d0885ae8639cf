import { findCondition } from '@outtree/controller-framework';
import { Deployment, HorizontalPodAutoscaler } from '@outtree/controller-framework/kinds';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import { cluster, proxy, startKcm, useCluster } from '../cluster.js';
import { metricsEndpoint } from '../support.js';
import { editPastValidation } from './newer-objects.js';

useCluster();

let web: { namespace: string; name: string };
let load: number;
beforeEach(async () => {
  web = { namespace: await cluster.createNamespace(), name: 'web' };
  return proxy.intercept(({ url }) =>
    url.pathname.endsWith('/load') ? { json: { items: [{ value: String(load) }] } } : undefined,
  );
});

const start = (release: string, ...args: string[]) =>
  startKcm([
    '--controllers=horizontalpodautoscaling',
    '--horizontal-pod-autoscaler-sync-period=50ms',
    '--horizontal-pod-autoscaler-downscale-stabilization=0s',
    `--emulated-version=${release}`,
    ...args,
  ]);

/** Each replica bears a load of 1. */
async function deploy(replicas: number, spec: object = { minReplicas: 0 }) {
  const { client } = cluster;
  const labels = { app: 'web' };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } };
  const deployment = await client.create(Deployment, {
    metadata: web,
    spec: { replicas, selector: { matchLabels: labels }, template },
  });
  await client.updateStatus(Deployment, deployment, { replicas });
  const target = { type: 'AverageValue', averageValue: '1' };
  const created = await client.create(HorizontalPodAutoscaler, {
    metadata: { ...web, generation: 1 },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      maxReplicas: 9,
      metrics: [{ type: 'External', external: { metric: { name: 'load' }, target } }],
    },
  });
  onTestFinished(async () => {
    await client.delete(HorizontalPodAutoscaler, created);
  });
  await editPastValidation(HorizontalPodAutoscaler, web, (each) => Object.assign(each.spec, spec));
  return (wanted: number) => client.patch(Deployment, deployment, { spec: { replicas: wanted } });
}

const status = async () => (await cluster.client.get(HorizontalPodAutoscaler, web))?.status;
const reasonOf = async (type: string) => findCondition((await status())?.conditions, type)?.reason;
const replicas = async () => (await cluster.client.get(Deployment, web))?.spec.replicas;
const requests = () => proxy.requests.filter(({ namespace }) => namespace === web.namespace);

async function twoMorePasses() {
  const reads = () => requests().filter(({ subresource }) => subresource === 'scale').length;
  const before = reads();
  await expect.poll(reads).toBeGreaterThan(before + 2);
}

it('in 1.37 wakes what it put to zero, also after a restart, and never what a person paused', async () => {
  load = 0;
  const scale = await deploy(2);
  const first = await start('1.37');
  await expect.poll(replicas).toBe(0);
  await first.stop();
  expect(await reasonOf('ScaledToZero')).toBe('ScaledToZero');

  load = 3;
  await start('1.37');
  await expect.poll(status).toMatchObject({ currentReplicas: 3 });
  expect(await reasonOf('ScaledToZero')).toBe('NotScaledToZero');

  await scale(0);
  await expect.poll(() => reasonOf('ScalingActive')).toBe('ScalingDisabled');
  await twoMorePasses();
  expect(await replicas()).toBe(0);
});

it('goes to zero only once it has recorded that', async () => {
  load = 0;
  await deploy(2);
  const allow = proxy.intercept(({ subresource }) =>
    subresource === 'status' ? { status: 403 } : undefined,
  );
  onTestFinished(allow);
  await start('1.37');
  await twoMorePasses();
  expect(await replicas()).toBe(2);
  allow();
  await expect.poll(replicas).toBe(0);
});

it('still wakes, after an upgrade, what it put to zero without a record', async () => {
  load = 0;
  await deploy(2);
  const older = await start('1.35');
  await expect.poll(replicas).toBe(0);
  await twoMorePasses();
  await older.stop();
  expect(await reasonOf('ScaledToZero')).toBeUndefined();

  await start('1.37');
  await expect.poll(() => reasonOf('ScaledToZero')).toBe('ScaledToZero');
  load = 1;
  await expect.poll(replicas).toBe(1);
});

it.each([
  ['1.34', 3],
  ['1.35', 4],
])(
  'in %s, a tolerance of a half leaves %i of 4 replicas for a load of 3',
  async (release, left) => {
    load = 3;
    const policies = [{ type: 'Pods', value: 9, periodSeconds: 1 }];
    await deploy(4, { behavior: { scaleDown: { tolerance: '500m', policies } } });
    await start(release);
    await twoMorePasses();
    expect(await replicas()).toBe(left);
  },
);

it('in 1.37 answers a new or edited autoscaler at once, with its generation', async () => {
  load = 2;
  const { args, scrape } = await metricsEndpoint();
  await deploy(2, {});
  await start('1.37', '--horizontal-pod-autoscaler-sync-period=1h', ...args);
  await expect.poll(status).toMatchObject({ observedGeneration: 1, desiredReplicas: 2 });
  await editPastValidation(HorizontalPodAutoscaler, web, ({ metadata, spec }) => {
    Object.assign(metadata, { generation: 2 });
    Object.assign(spec, { minReplicas: 5 });
  });
  await expect.poll(status).toMatchObject({ observedGeneration: 2, desiredReplicas: 5 });
  await expect
    .poll(scrape)
    .toEqual(
      expect.arrayContaining([
        'horizontal_pod_autoscaler_controller_num_horizontal_pod_autoscalers 1',
        `horizontal_pod_autoscaler_controller_desired_replicas{namespace="${web.namespace}",hpa_name="web"} 5`,
      ]),
    );
});
