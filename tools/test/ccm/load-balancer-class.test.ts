import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LOAD_BALANCER_FINALIZER } from '@outtree/cloud-provider-api';
import { Lease } from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { useOneService } from './balancers.js';

const w = useOneService();
const loadBalancerClass = 'example.com/internal';
const CLASS = `--load-balancer-class=${loadBalancerClass}`;
const SHORT_NAME = 'example-com-internal-abe33a93';
const FINALIZER = `load-balancer.outtree.io/${SHORT_NAME}`;
const finalizers = async () => (await w.live()).metadata.finalizers;

async function moveTo(className?: string) {
  await w.patch({ spec: { type: 'NodePort' } });
  await w.patch({ spec: { type: 'LoadBalancer', loadBalancerClass: className } });
}

it('serves its class beside another manager, under a Lease of its own', async () => {
  const other = w.run('--leader-elect');
  const classed = w.h.run(CLASS, '--leader-elect', '--v=4');
  await w.serve({ spec: { loadBalancerClass } }, classed);
  expect(await finalizers()).toEqual([FINALIZER]);
  expect(classed.output()).toMatch(/Skipping controller.*cloud-node-lifecycle-controller/);
  const leases = await w.h.client.list(Lease, { namespace: 'kube-system' });
  expect(
    leases.filter(({ spec }) => spec.holderIdentity).map(({ metadata }) => metadata.name),
  ).toEqual(
    expect.arrayContaining(['cloud-controller-manager', `cloud-controller-manager-${SHORT_NAME}`]),
  );

  await w.annotate({ 'outtree/paused': 'true' });
  await expect.poll(() => w.condition('LoadBalancerPaused')).toBeDefined();
  await other.stop();
  await w.start();
  expect(await w.condition('LoadBalancerPaused')).toBeDefined();
  await w.after(classed, () => w.annotate({ 'outtree/paused': null }));

  w.h.aws.faults.clear();
  for (const args of [[], [CLASS]]) {
    expect(await w.h.command('orphans', ...args)).toEqual({ code: 0, output: 'No orphans.\n' });
    expect(await w.h.command('plan', '--controllers=service', ...args)).toMatchObject({ code: 0 });
  }
  const file = join(w.h.cluster.folder, 'web.json');
  const metadata = { name: (await w.live()).metadata.name };
  writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'Service', metadata, spec: {} }));
  expect(await w.h.command('plan', '-f', file)).toEqual({ code: 0, output: 'No changes.\n' });
  expect((await w.h.command('plan', '-f', file, CLASS)).output).toMatch(/delete.*load balancer/i);
  expect(w.mutations()).toEqual([]);
  w.h.aws.faults.allowOnlyDocumentedPolicy();
  await w.patch({ spec: { type: 'NodePort' } });
  await expect.poll(finalizers).toBeUndefined();
});

it('neither loses nor leaks a load balancer that changes managers while one is down', async () => {
  await (await w.serve()).stop();
  await moveTo(loadBalancerClass);
  const classed = await w.start(CLASS);
  expect(await w.condition('LoadBalancerApplied')).toMatchObject({
    reason: 'AwaitingOtherManager',
  });
  expect(w.mutations()).toEqual([]);
  w.run();
  await expect.poll(finalizers).toEqual([FINALIZER]);
  await expect.poll(async () => (await w.live()).status.loadBalancer?.ingress).toHaveLength(1);
  expect(await w.backends()).toEqual(['one', 'two']);
  expect(await w.condition('LoadBalancerApplied')).toBeUndefined();

  await classed.stop();
  await moveTo(undefined);
  await expect.poll(finalizers).toEqual([FINALIZER, LOAD_BALANCER_FINALIZER]);
  await expect.poll(async () => (await w.live()).status.loadBalancer?.ingress).toHaveLength(1);
  w.h.aws.clearCalls();
  await w.start(CLASS);
  expect(w.mutations()).toEqual([]);
  await w.patch({ spec: { type: 'NodePort' } });
  await expect.poll(finalizers).toBeUndefined();
});

it('warns of a Service of its class that is annotated for another controller', async () => {
  await w.create({ annotations: { type: 'external' }, spec: { loadBalancerClass } });
  const classed = await w.start(CLASS);
  const cause = 'aws-load-balancer-type is "external"';
  await expect.poll(w.events).toMatch(new RegExp(`Warning LoadBalancerNotServed: .*${cause}`));
  expect([await finalizers(), await w.classic()]).toEqual([undefined, undefined]);
  const doctor = async (...args: string[]) =>
    (await w.h.command('doctor', '--cluster-cidr=10.244.0.0/16', ...args)).output;
  expect(await doctor(CLASS)).toMatch(new RegExp(`routes are turned off[^]*${cause}`));
  expect(await doctor()).not.toMatch(new RegExp(`routes are turned off|${cause}`));

  await w.after(classed, () => w.patch({ spec: { type: 'NodePort' } }));
  await expect.poll(() => w.condition('LoadBalancerApplied')).toBeUndefined();
});

it.each([
  [['--load-balancer-class=a b'], '--load-balancer-class: "a b" is not a class'],
  [[CLASS, '--enable-leader-migration'], 'cannot be used with --load-balancer-class'],
])('refuses %j', async (args, cause) => {
  expect(await w.h.command(...args)).toEqual({
    code: 1,
    output: expect.stringContaining(cause) as string,
  });
});
