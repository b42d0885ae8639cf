import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { awsProvider } from '@outtree/aws-provider';
import { cloudControllerManager } from '@outtree/ccm';
import { createCall, type Volumes } from '@outtree/cloud-provider-api';
import {
  CSINode,
  Deployment,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import {
  Kubelets,
  runControllers,
  startApiProxy,
  startCluster,
  startProcess,
  type TestCluster,
  waitFor,
} from '@outtree/controller-framework/testing';
import { kcm } from '@outtree/kcm';
import { beforeAll, describe, expect, it } from 'vitest';
import { CCM_USER, startCloud, type TestCloud } from '../src/cloud.js';
import { ccmCommand } from '../src/managers.js';
import { openVolumes } from '../src/sandbox/ebs.js';
import { movedVolume, provisionedVolume } from '../src/sandbox/volume-steps.js';

const ccm = cloudControllerManager({ name: 'ccm', version: '0', providers: [awsProvider] });
const call = createCall({ signal: new AbortController().signal });
const namespace = 'default';
const EBS = 'kubernetes.io/aws-ebs';

let cluster: TestCluster;
let cloud: TestCloud;
let volumes: Volumes;
let zone: string;

beforeAll(async () => {
  cluster = await startCluster({ users: { [CCM_USER]: [] } });
  cloud = await startCloud(cluster, new Kubelets(cluster, { schedule: false }));
  volumes = await openVolumes(cluster, cloud);
  zone = cloud.network.zones[0].name;
  const controllers =
    'attachdetach,persistentvolume-binder,pv-protection,pvc-protection,serviceaccount';
  runControllers(cluster, kcm, { args: [`--controllers=${controllers}`] });
  return () => cluster.stop();
});

const startCcm = (...args: string[]) =>
  runControllers(cluster, ccm, {
    args: [...args, '--cloud-provider=aws', `--cloud-config=${cloud.configFile}`],
  });

async function migrate(...args: string[]) {
  const running = startCcm('migrate', ...args);
  return { code: await running.exited, output: running.output() };
}

async function findings(...args: string[]) {
  const { code, output } = await migrate('check', '-o=json', ...args);
  const found = (
    JSON.parse(output) as { findings: { check: string; subject: string; fixed: boolean }[] }
  ).findings;
  return {
    code,
    output,
    lines: found.map(({ check, subject, fixed }) => `${check} ${subject}${fixed ? ' fixed' : ''}`),
  };
}

const shape = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
const size = { storage: '1Gi' };
const volumeNamed = (name: string) =>
  waitFor(name, () => cluster.client.get(PersistentVolume, { name }));
const claimNamed = (name: string) =>
  waitFor(name, () => cluster.client.get(PersistentVolumeClaim, { namespace, name }));

/** A bound in-tree volume with no affinity, which its provisioner would delete once released. */
async function addBound(name: string) {
  const { id } = await volumes.create({ name, sizeGiB: 1, zone }, call);
  await cluster.client.create(PersistentVolume, {
    metadata: { name, annotations: { 'pv.kubernetes.io/provisioned-by': EBS } },
    spec: {
      ...shape,
      capacity: size,
      awsElasticBlockStore: { volumeID: `aws://${zone}/${id}` },
      persistentVolumeReclaimPolicy: 'Delete',
    },
  });
  const { metadata } = await cluster.client.create(PersistentVolumeClaim, {
    metadata: { namespace, name },
    spec: { ...shape, volumeName: name, resources: { requests: size } },
  });
  await waitFor('the binding', async () => (await claimNamed(name)).status.phase === 'Bound');
  return { id, claimUid: metadata.uid };
}

// These share a cluster, which has no driver until the second group installs it.
describe('before the driver is installed', () => {
  it('check names what would break, and passes once it is mended', async () => {
    const { client } = cluster;
    const { nodeName, id: nodeID } = await cloud.addMachine('plain');
    await addBound('zoneless');
    await client.create(StorageClass, { metadata: { name: 'old' }, provisioner: EBS });
    const waiting = await client.create(PersistentVolumeClaim, {
      metadata: { namespace, name: 'waiting' },
      spec: { ...shape, storageClassName: 'old', resources: { requests: size } },
    });
    const labels = { app: 'ebs-csi-controller' };
    const spec = { containers: [{ name: 'a', image: 'a' }], tolerations: [{ operator: 'Exists' }] };
    const controller = await client.create(Deployment, {
      metadata: { namespace, name: 'ebs' },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    });
    expect(await findings()).toMatchObject({
      code: 2,
      output: expect.stringContaining(`It is in ${zone}`) as string,
      lines: [
        `node-without-driver Node ${nodeName}`,
        'claim-without-driver PersistentVolumeClaim default/waiting',
        'zone-affinity PersistentVolume zoneless',
        'controller-without-budget Deployment default/ebs',
        'controller-blocks-scale-down Deployment default/ebs',
      ],
    });

    await client.create(CSINode, {
      metadata: { name: nodeName },
      spec: { drivers: [{ name: 'ebs.csi.aws.com', nodeID }] },
    });
    await client.patch(Deployment, controller, {
      spec: { template: { spec: { tolerations: [] } } },
    });
    await cluster.kubectl(
      'create',
      'pdb',
      'ebs',
      '--selector=app=ebs-csi-controller',
      '--max-unavailable=1',
    );
    await client.create(PersistentVolume, {
      metadata: { name: 'nfs' },
      spec: { ...shape, capacity: size, nfs: { server: 'files', path: '/' } },
    });
    const labelling = startCcm(
      '--controllers=persistentvolume-label',
      `--kubeconfig=${cluster.kubeconfigFor(CCM_USER)}`,
    );
    await waitFor('an affinity', async () => (await volumeNamed('zoneless')).spec.nodeAffinity);
    await labelling.stop();
    expect((await volumeNamed('zoneless')).metadata.labels).toEqual({
      'topology.kubernetes.io/zone': zone,
      'topology.kubernetes.io/region': zone.slice(0, -1),
    });
    expect((await volumeNamed('nfs')).metadata.labels).toBeUndefined();
    expect(await migrate('check')).toEqual({ code: 0, output: 'No findings.\n' });
    await client.delete(PersistentVolumeClaim, waiting);
  });

  it('check --fix detaches only from instances that are stopped', async () => {
    const removed = await cloud.network.launchInstance();
    const old = await cloud.addMachine('old');
    const [stuck, listed] = [await addBound('stuck'), await addBound('listed')];
    await volumes.attach(stuck.id, removed.node, call);
    await volumes.attach(listed.id, old.node, call);
    const node = await waitFor('the Node', () => cluster.client.get(Node, { name: old.nodeName }));
    const volumesAttached = [{ name: `${EBS}/aws://${zone}/${listed.id}`, devicePath: '' }];
    await cluster.client.patch(
      Node,
      node,
      { status: { volumesAttached } },
      { subresource: 'status' },
    );
    const attachments = async (...args: string[]) =>
      (await findings(...args)).lines.filter((line) => /^(stuck|in-tree)/.test(line));
    const both = [`stuck-volume Volume ${stuck.id}`, `in-tree-attachment Node ${old.nodeName}`];

    cloud.aws.clearCalls();
    expect(await attachments('--fix')).toEqual(both);
    await cloud.aws.ec2.stopInstances({ InstanceIds: [removed.id, old.id] });
    expect(await attachments()).toEqual(both);
    expect(cloud.aws.mutations()).toEqual([]);
    expect(await attachments('--fix')).toEqual(both.map((line) => `${line} fixed`));
    expect(await attachments()).toEqual([]);
    for (const { id } of [stuck, listed])
      expect((await volumes.describe(id, call)).attachments).toEqual([]);
  });

  it('translate prints what the API server accepts, or nothing', async () => {
    const [good, bad, result] = ['good', 'bad', 'result'].map((name) =>
      join(cluster.folder, name),
    ) as [string, string, string];
    const dump = await cluster.kubectl('get', 'pv/zoneless', 'sc/old', '-o=yaml');
    writeFileSync(
      good,
      `\uFEFF${dump.replace(/name: (zoneless|old)/g, 'name: new-$1').replace(/^ +uid:.*\n/gm, '')}`,
    );
    writeFileSync(bad, 'kind: PersistentVolume\n');
    writeFileSync(result, (await migrate('translate', good)).output);
    const accepted = await cluster.kubectl('create', '--dry-run=server', '-o=yaml', '-f', result);
    expect(accepted).toMatch(/driver: ebs.csi.aws.com[^]*provisioner: ebs.csi.aws.com/);
    expect(await migrate('translate', good, bad)).toEqual({
      code: 1,
      output: `ccm: ${bad}:1: document 1: spec: is missing\n`,
    });
  });
});

describe('with the driver', () => {
  it('an in-tree volume follows its pod off a removed Node', async () => {
    await cluster.startScheduler();
    const initialising = startCcm('--controllers=cloud-node');
    const stage = { cluster, cloud };
    for (const step of [provisionedVolume, movedVolume]) {
      await step.act(stage);
      const [line] = await waitFor(step.title, () => step.observe(stage));
      expect(line).toContain(cloud.machines.at(-1)?.id);
    }
    await initialising.stop();
  });

  it('convert needs --yes, and refuses a volume in use', async () => {
    await addBound('busy');
    expect(await migrate('convert', 'busy')).toMatchObject({
      code: 2,
      output: expect.stringContaining('--yes') as string,
    });
    await cluster.client.create(Pod, {
      metadata: { namespace, name: 'user' },
      spec: {
        nodeSelector: { nowhere: 'true' },
        containers: [{ name: 'a', image: 'a' }],
        volumes: [{ name: 'a', persistentVolumeClaim: { claimName: 'busy' } }],
      },
    });
    expect(await migrate('convert', 'busy', '--yes')).toMatchObject({
      code: 1,
      output: expect.stringContaining('in use by pod default/user') as string,
    });
    expect((await volumeNamed('busy')).spec).toMatchObject({
      awsElasticBlockStore: {},
      persistentVolumeReclaimPolicy: 'Delete',
    });
  });

  it(
    'convert and its rollback end well when killed after any write',
    { timeout: 400_000 },
    async () => {
      const proxy = await startApiProxy(cluster);
      /** Runs the binary, and sends it SIGKILL at its first request after this many writes. */
      async function killAfter(writes: number, ...args: string[]) {
        let left = writes;
        const command = await ccmCommand(
          'ours',
          cluster,
          cloud,
          [`--kubeconfig=${proxy.kubeconfigFor()}`, '--yes'],
          ['migrate', 'convert', ...args],
        );
        const running = startProcess(command.program, command.args, { env: command.env });
        const cancel = proxy.intercept(({ verb }) => {
          if (left === 0) {
            running.signal('SIGKILL');
            return 'hang';
          }
          if (verb !== 'get' && verb !== 'list') left--;
          return undefined;
        });
        const code = await running.exited;
        cancel();
        expect([0, 'SIGKILL'], running.output()).toContain(code);
        return code !== 0;
      }
      async function finish(
        name: string,
        { id, claimUid }: { id: string; claimUid: string },
        ...args: string[]
      ) {
        expect(await migrate('convert', name, '--yes', ...args)).toMatchObject({ code: 0 });
        await expect
          .poll(() => claimNamed(name))
          .toMatchObject({
            metadata: { uid: claimUid },
            spec: { volumeName: name },
            status: { phase: 'Bound' },
          });
        const { spec, status } = await volumeNamed(name);
        expect([spec.persistentVolumeReclaimPolicy, status.phase]).toEqual(['Delete', 'Bound']);
        expect([spec.csi?.volumeHandle, spec.awsElasticBlockStore?.volumeID]).toEqual(
          args.length > 0 ? [undefined, `aws://${zone}/${id}`] : [id, undefined],
        );
      }

      let writes = 1;
      for (let wasKilled = true; wasKilled; writes++) {
        const name = `killed-${writes}`;
        const bound = await addBound(name);
        wasKilled = await killAfter(writes, name);
        await finish(name, bound);
        await killAfter(writes, name, '--rollback');
        await finish(name, bound, '--rollback');
        await killAfter(writes, name);
        await finish(name, bound, '--rollback');
      }
      expect(writes).toBeGreaterThan(7);
      expect(cloud.aws.calls.filter(({ action }) => action === 'DeleteVolume')).toEqual([]);
    },
  );

  it('a released volume is deleted, which is what a conversion must avoid', async () => {
    const { id } = await addBound('dropped');
    await cluster.client.delete(PersistentVolumeClaim, await claimNamed('dropped'));
    await waitFor(
      'its deletion',
      async () => !(await cluster.client.get(PersistentVolume, { name: 'dropped' })),
    );
    await expect(volumes.describe(id, call)).rejects.toThrow('does not exist');
  });
});
