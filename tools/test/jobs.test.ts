import { isConditionTrue } from '@outtree/controller-framework';
import { Job, Pod } from '@outtree/controller-framework/kinds';
import {
  type ApiProxy,
  Kubelets,
  startApiProxy,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { type Implementation, KCM_USER, kcmCommand } from '../src/managers.js';
import { podTemplate } from '../src/parity/fixtures/workloads.js';

let cluster: TestCluster;
let kubelets: Kubelets;
let proxy: ApiProxy;
beforeAll(async () => {
  cluster = await startCluster();
  proxy = await startApiProxy(cluster);
  kubelets = new Kubelets(cluster);
  await kubelets.addNode('node');
  return () => cluster.stop();
});

async function start(implementation: Implementation, ...flags: string[]) {
  const { program, args } = await kcmCommand(implementation, cluster, [
    '--controllers=job',
    '--leader-elect=false',
    '--kube-api-qps=500',
    ...flags,
  ]);
  const manager = startProcess(program, args, {
    logFile: `${cluster.folder}/${implementation}.log`,
  });
  onTestFinished(async () => {
    await manager.stop();
  });
  return manager;
}

async function addJob(spec: Partial<Job['spec']>) {
  const { client } = cluster;
  const namespace = await cluster.createNamespace();
  const { metadata } = await client.create(Job, {
    metadata: { namespace, name: 'work' },
    spec: { template: podTemplate('v1', { restartPolicy: 'Never' }), ...spec },
  });
  const status = async () => (await client.get(Job, metadata))?.status ?? {};
  return {
    status,
    pods: () => client.list(Pod, { namespace }),
    succeed: () =>
      kubelets.setPods((pod) => (pod.metadata.namespace === namespace ? 'succeeded' : undefined)),
    untilComplete: () =>
      waitFor('completion', async () => isConditionTrue((await status()).conditions, 'Complete')),
  };
}

it.each(['jobs', 'pods'])(
  'runs a one-shot Job once while the watch of %s is behind',
  async (resource) => {
    await start('ours', `--kubeconfig=${proxy.kubeconfigFor(KCM_USER)}`);
    const job = await addJob({ completions: 1, backoffLimit: 0 });
    await expect.poll(job.status).toMatchObject({ ready: 1 });

    // The pod watch is held from the moment at which the success has been seen.
    let release = resource === 'jobs' ? proxy.holdWatches(resource) : undefined;
    onTestFinished(
      proxy.intercept(({ verb }) => {
        if (verb === 'patch') release ??= proxy.holdWatches(resource);
        return undefined;
      }),
    );
    job.succeed();
    await expect.poll(job.status).toMatchObject({ succeeded: 1 });
    // Something must wake the Job while one cache is stale, and there is no sign of a pass that does nothing.
    const [pod] = await job.pods();
    await cluster.kubectl(
      'annotate',
      `--namespace=${pod?.metadata.namespace ?? ''}`,
      'jobs,pods',
      '--all',
      'nudge=1',
    );
    await new Promise((resolve) => setTimeout(resolve, 2000));
    release?.();

    await job.untilComplete();
    expect(await job.pods()).toHaveLength(1);
    expect(await job.status()).toMatchObject({ succeeded: 1 });
  },
);

it('counts each pod of a Job in flight once, from upstream to ours and back', async () => {
  const size = { completions: 60, parallelism: 6 };
  const jobs = [await addJob(size), await addJob({ ...size, completionMode: 'Indexed' })];
  for (const job of jobs) job.succeed();
  for (const [implementation, goal] of [
    ['upstream', 6],
    ['ours', 24],
    ['upstream', 60],
  ] as const) {
    const manager = await start(implementation);
    for (const job of jobs)
      await waitFor(`${goal} successes`, async () => ((await job.status()).succeeded ?? 0) >= goal);
    if (goal < size.completions) await manager.stop();
  }
  for (const job of jobs) {
    await job.untilComplete();
    expect((await job.pods()).map(({ metadata }) => metadata.finalizers)).toEqual(
      Array(60).fill(undefined),
    );
    expect(await job.status()).toMatchObject({ succeeded: 60 });
    expect(await job.status()).not.toHaveProperty('failed');
  }
});
