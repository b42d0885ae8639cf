import { createCall } from '@outtree/cloud-provider-api';
import {
  CSIDriver,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
} from '@outtree/controller-framework/kinds';
import { runControllers } from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, expect, it } from 'vitest';
import { createService } from '../../src/parity/fixtures/load-balancers.js';
import { findServer } from '../../src/programs.js';
import { openVolumes } from '../../src/sandbox/ebs.js';
import { CHART, helm } from '../deploy/tools.js';
import { type Harness, startHarness } from './harness.js';

let h: Harness;
beforeAll(async () => {
  h = await startHarness({ apiServer: await findServer('kube-apiserver', '1.25') });
  return () => h.cluster.stop();
});

/** The commands read more than the manager's role allows. */
async function asAdministrator(...args: string[]) {
  const own = ['--cloud-provider=aws', `--cloud-config=${h.cloud.configFile}`];
  const running = runControllers(h.cluster, h.program, { args: [...args, ...own] });
  return { code: await running.exited, output: running.output() };
}

it('initialises a Node of Kubernetes 1.25, routes to it and balances a Service', async () => {
  const ccm = h.run('--cluster-cidr=10.244.0.0/16');
  const { nodeName: name, providerID } = await h.cloud.addMachine('first', { uninitialised: true });
  const node = async () => (await h.client.get(Node, { name }))!;
  await h.client.patch(Node, await node(), { spec: { podCIDR: '10.244.1.0/24' } });
  await expect.poll(node).toMatchObject({ spec: { providerID } });
  await expect.poll(async () => JSON.stringify((await node()).status)).toContain('RouteCreated');
  await createService(h.client, 'default', 'web', 1);
  expect(await h.hostname('web')).toContain('amazonaws.com');
  expect(ccm.output()).toMatch(/^W.*Kubernetes 1.25, outside the supported range/m);
  expect(ccm.output()).not.toMatch(/^E/m);

  await expect
    .poll(() => h.command('plan'))
    .toEqual({ code: 0, output: expect.stringMatching(/1\.25.*\nNo changes.\n$/) as string });
});

it('installs there from the chart', async () => {
  const flags = [`--kubeconfig=${h.cluster.kubeconfig}`, '--take-ownership', '--force-conflicts'];
  expect(await helm('install', 'ccm', CHART, ...flags)).toContain('STATUS: deployed');
});

it('runs doctor and orphans there', async () => {
  h.aws.faults.clear();
  expect(await h.command('doctor')).toMatchObject({ code: 0 });
  expect(await h.command('orphans')).toEqual({ code: 0, output: 'No orphans.\n' });
});

it('checks and converts an in-tree volume there', async () => {
  const { client } = h;
  const metadata = { namespace: 'default', name: 'data' };
  const shape = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const zone = h.cloud.network.zones[0].name;
  const volumes = await openVolumes(h.cluster, h.cloud);
  const call = createCall({ signal: new AbortController().signal });
  const { id } = await volumes.create({ name: 'data', sizeGiB: 1, zone }, call);
  const volumeID = `aws://${zone}/${id}`;
  const controllers = '--controllers=persistentvolume-binder,pv-protection,pvc-protection';
  runControllers(h.cluster, kcm, { args: [controllers] });
  await client.create(PersistentVolume, {
    metadata: { name: 'data' },
    spec: { ...shape, capacity: { storage: '1Gi' }, awsElasticBlockStore: { volumeID } },
  });
  await client.create(PersistentVolumeClaim, {
    metadata,
    spec: { ...shape, volumeName: 'data', resources: { requests: { storage: '1Gi' } } },
  });
  const phase = async () => (await client.get(PersistentVolumeClaim, metadata))?.status.phase;
  await expect.poll(phase).toBe('Bound');

  expect(await asAdministrator('migrate', 'check')).toMatchObject({
    code: 2,
    output: expect.stringContaining('node-without-driver') as string,
  });
  await client.create(CSIDriver, { metadata: { name: 'ebs.csi.aws.com' }, spec: {} });
  expect(await asAdministrator('migrate', 'convert', 'data', '--yes')).toEqual({
    code: 0,
    output: expect.stringContaining('data') as string,
  });
  expect((await client.get(PersistentVolume, metadata))?.spec.csi?.volumeHandle).toBe(id);
  await expect.poll(phase).toBe('Bound');
});
