import {
  ConfigMap,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  StorageClass,
} from '@outtree/controller-framework/kinds';
import { expect, it } from 'vitest';
import { writeLaunchers } from '../src/sandbox/launchers.js';
import { migrationSteps } from '../src/sandbox/migration-steps.js';
import { startSandbox } from '../src/sandbox/sandbox.js';
import { takeStep } from '../src/sandbox/step.js';
import { pasteAfter, shellBlocksIn } from './guides.js';

const namespace = 'default';

it('the sandbox lets the EBS guide be followed', async (context) => {
  const sandbox = await startSandbox(() => undefined);
  const { cluster, cloud } = sandbox;
  const { client } = cluster;
  context.onTestFinished(() => cluster.stop());
  for (const step of migrationSteps) await takeStep(step, sandbox);

  async function database() {
    const claim = (await client.get(PersistentVolumeClaim, {
      namespace,
      name: 'data-database-0',
    }))!;
    const volume = (await client.get(PersistentVolume, { name: claim.spec.volumeName! }))!;
    return { claim: claim.metadata.uid, phase: claim.status.phase, volume: volume.spec };
  }
  const before = await database();
  const disk = before.volume.awsElasticBlockStore!.volumeID.split('/').at(-1)!;
  cloud.aws.clearCalls();

  const commands = shellBlocksIn('docs/ebs-migration.md').replace(
    /^(.*?) +#.* exits 2$/gm,
    'code=0; $1 || code=$?; test $code = 2',
  );
  const exportLine = await writeLaunchers(sandbox, { asAdministrator: true });
  const output = await pasteAfter(exportLine, commands, context);

  let unread = output.replace(/^\+.*\n/gm, '');
  for (const text of [
    'stuck-volume',
    'Run again with --fix',
    'zone-affinity',
    'controller-without-budget',
    'Fixed.',
    'No findings.',
    'driver: ebs.csi.aws.com',
    'Nothing was changed',
    'is now native CSI',
    `"volumeHandle":"${disk}"`,
    'condition met',
    'is now in-tree',
    'condition met',
  ]) {
    expect(unread).toContain(text);
    unread = unread.slice(unread.indexOf(text) + text.length);
  }

  expect(await database()).toEqual(before);
  expect(await client.get(StorageClass, { name: 'gp2' })).toHaveProperty(
    'provisioner',
    'ebs.csi.aws.com',
  );
  const records = await client.list(ConfigMap, { namespace: 'kube-system' });
  expect(records.filter(({ metadata }) => metadata.name.startsWith('ebs-conversion'))).toEqual([]);

  const pod = (await client.get(Pod, { namespace, name: 'database-0' }))!;
  expect(pod.status.phase).toBe('Running');
  const machine = cloud.machines.find(({ nodeName }) => nodeName === pod.spec.nodeName)!;
  const { Volumes } = await cloud.aws.ec2.describeVolumes({ VolumeIds: [disk] });
  expect(Volumes?.[0]?.Attachments).toMatchObject([{ InstanceId: machine.id }]);
  // The stuck volume once, and then the database's for each of its two restarts.
  expect(
    cloud.aws.mutations().flatMap(({ action }) => /^(\w+)Volume$/.exec(action)?.[1] ?? []),
  ).toEqual(['Detach', 'Detach', 'Attach', 'Detach', 'Attach']);
});
